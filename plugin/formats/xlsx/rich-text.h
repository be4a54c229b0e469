/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The text of a shared or an inline string: its runs, without the phonetic ones. */
#pragma once

#include "formats/xlsx/xml-part.h"

typedef struct {
  GString *out; /* the text is appended */
  gsize run_start;
  gboolean is_phonetic;
} GstRowRichText;

/* For each tag within the string's element. */
void gst_row_rich_text_start (GstRowRichText *self, GstRowXml *xml, const char *name);
void gst_row_rich_text_end (GstRowRichText *self, const char *name);

/* Replaces escapes such as _x000D_, from the byte at @start on. */
void gst_row_rich_text_unescape (GString *text, gsize start);
