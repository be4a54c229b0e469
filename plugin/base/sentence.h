/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A sentence whose settings and inputs each door words in its own way.
 *
 * It is made from a printf() format with these marks. The arguments are always plain
 * text.
 *
 *   {trim}  {trim=true}   a property, alone or with a value
 *   {input:a.csv}         a term, with the words that a launch line has for it
 *   [, or set {trim}]     left out by a door that has no words for a mark within
 */
#pragma once

#include <glib.h>

typedef enum {
  GST_ROW_PIECE_TEXT,
  GST_ROW_PIECE_SETTING,
  GST_ROW_PIECE_TERM,
  GST_ROW_PIECE_OPEN,
  GST_ROW_PIECE_CLOSE,
} GstRowPieceKind;

typedef struct {
  GstRowPieceKind kind;
  const char *name; /* of a setting or a term; interned */
  char *text;       /* a setting's value, which may be NULL, or else the words */
} GstRowPiece;

/* An array of GstRowPiece. */
GArray *gst_row_sentence_new (void);

void gst_row_sentence_append (GArray *self, const GArray *pieces);

/* Appends the pieces of @format up to its first line end, and puts the others in @rest.
 * Without @rest, all go to @self. */
G_GNUC_PRINTF (3, 0)
void gst_row_sentence_parse (
    GArray *self, GArray *rest, const char *format, va_list arguments);

/* The same for a text with marks and without arguments. */
void gst_row_sentence_parse_literal (GArray *self, const char *marked);

/* A door's words for a setting or a term, or NULL if it has none. */
typedef char *(*GstRowWording) (const GstRowPiece *piece, gpointer data);

/* The wording of launch lines and applications, which has words for all. */
char *gst_row_word_as_property (const GstRowPiece *piece, gpointer unused);

/* Returns FALSE if a mark outside of brackets had to keep a launch line's words. */
gboolean gst_row_sentence_write (
    const GArray *self, GstRowWording wording, gpointer data, GString *out);
