/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sources of a bin that have one item in a list such as rename share that item: only
 * one of them needs to have its column. */
#pragma once

#include "pads/element.h"

typedef struct {
  GstRowElement *element;
  gconstpointer input; /* an address that stands for this input in all of its openings */
  guint n_files;       /* if not 0, so many files of the element share the list */
} GstRowSharer;

/* Notes that the input lacks what @lack names. Returns whether all files of all
 * @n_elements that share it in the bin are now known to lack it. */
gboolean gst_row_sharer_note_lack (
    const GstRowSharer *self, const char *lack, guint n_elements);

/* Whether the property's text @list, which may be wrong, has @item. */
typedef gboolean (*GstRowHasItem) (const char *list, const char *item);

/* @error says that the input lacks the column of @item. Clears it and returns TRUE, until
 * all that share the item are known to lack it. */
gboolean gst_row_sharer_allow_lack (const GstRowSharer *self, const char *property,
    const char *item, GstRowHasItem has_item, GError **error);
