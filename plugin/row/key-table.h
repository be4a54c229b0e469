/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Numbers distinct keys from 0, in the order in which they come. While none is added, any
 * number of threads may find them. */
#pragma once

#include "row/key.h"

#define GST_ROW_NO_KEY G_MAXUINT32

typedef struct {
  guint32 n_keys;

  /*< private >*/
  GPtrArray *chunks; /* blocks of GstRowKey, by number */
  /* Each is 0, or a key's number plus 1 with some of its hash in the bits that are left.
   */
  GstRowBlock *slots;
  gsize n_slots; /* a power of two */
  GStringChunk *long_keys;
  gsize long_size;
  GstRowHashSeed seed;
} GstRowKeyTable;

void gst_row_key_table_init (GstRowKeyTable *self);
void gst_row_key_table_clear (GstRowKeyTable *self);

/* The key's number, or GST_ROW_NO_KEY. */
guint32 gst_row_key_table_find (const GstRowKeyTable *self, const GstRowKey *key);

/* The key's number, which is a new one if need be. */
guint32 gst_row_key_table_add (GstRowKeyTable *self, const GstRowKey *key);

/* The same for many keys, and faster. A skipped key gets GST_ROW_NO_KEY. */
void gst_row_key_table_add_all (
    GstRowKeyTable *self, const GstRowKey *keys, guint n_keys, guint32 *numbers);

/* Appends a key's bytes to *@out, and returns the key without them. */
GstRowKey gst_row_key_table_copy (
    const GstRowKeyTable *self, guint32 number, GstRowBlock **out);

/* The memory that it takes. */
gsize gst_row_key_table_measure (const GstRowKeyTable *self);
