/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Looks values up in a small JSON text. A value is known by its offset, and 0 stands for
 * none. Only what lies before a value has to be valid. */
#pragma once

#include "formats/jsonl/json-scanner.h"

#define GST_ROW_JSON_ROOT 1

typedef struct {
  GstRowBlock *text;
  GstRowJsonScanner scanner;
  gboolean has_failed; /* from then on, nothing is found */
} GstRowJsonDocument;

void gst_row_json_document_init (GstRowJsonDocument *self, const char *text);
void gst_row_json_document_clear (GstRowJsonDocument *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowJsonDocument, gst_row_json_document_clear)

/* The item or member of @container after @previous, which is 0 for the first. With @name
 * the container is an object, and *@name is replaced. */
gsize gst_row_json_document_next (
    GstRowJsonDocument *self, gsize container, gsize previous, char **name);
gsize gst_row_json_document_find (
    GstRowJsonDocument *self, gsize object, const char *name);

/* A value as it is written, or NULL for none. */
char *gst_row_json_document_dup_json (GstRowJsonDocument *self, gsize value);
/* A string's text, another value as it is written, or NULL for none and for null. */
char *gst_row_json_document_dup_text (GstRowJsonDocument *self, gsize value);
char *gst_row_json_document_dup_member (
    GstRowJsonDocument *self, gsize object, const char *name);

/* Appends @text, which is UTF-8, as a string. */
void gst_row_json_add_string (GString *json, const char *text);
