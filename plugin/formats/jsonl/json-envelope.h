/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The envelope is all of a JSON input that lies around its rows. It is checked a token at
 * a time, and a string in parts, so that no value has to fit in memory.
 *
 * An input has objects that follow each other, or arrays of them. Each is a page, which
 * must have a list at the path, or null. */
#pragma once

#include "formats/jsonl/json-lists.h"
#include "formats/jsonl/json-scanner.h"

typedef struct _GstRowJsonEnvelope GstRowJsonEnvelope;

typedef enum {
  GST_ROW_JSON_STOPPED,  /* at a fault, or for lack of text */
  GST_ROW_JSON_AT_ROWS,  /* after the list's [. The next call goes on after its ] */
  GST_ROW_JSON_PAGE_END, /* only without a path */
} GstRowJsonEvent;

/* Without @path, it only notes the lists. */
GstRowJsonEnvelope *gst_row_json_envelope_new (const char *path);
void gst_row_json_envelope_free (GstRowJsonEnvelope *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowJsonEnvelope, gst_row_json_envelope_free)

/* Moves *@at past what is good. A fault is met again by the next call. */
GstRowJsonEvent gst_row_json_envelope_read (
    GstRowJsonEnvelope *self, GstRowJsonScanner *scanner, gsize *at);

/* Those of the latest page. */
const GstRowJsonLists *gst_row_json_envelope_get_lists (const GstRowJsonEnvelope *self);

/* At the end of the input, of which @text is what could not be read. */
gboolean gst_row_json_envelope_finish (const GstRowJsonEnvelope *self,
    const GstRowText *text, gboolean may_be_empty, GError **error);
