/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Message text with marks, so that the command and Python can each spell a setting in
 * their own way: trim=true, --trim or trim=True.
 *
 * A sentence is made from a printf() format with these marks. The arguments are always
 * plain text.
 *
 *   {trim}  {trim=true}   a property, alone or with a value
 *   {input:a.csv}         a term: a named phrase that may be replaced, and its default
 *   [, or set {trim}]     left out if a mark within cannot be spelled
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

/* Appends the pieces of a text that has marks but no printf() arguments. */
void gst_row_sentence_parse_literal (GArray *self, const char *marked);

/* Spells a setting or a term for one interface. Returns NULL if that has no such
 * thing. */
typedef char *(*GstRowWording) (const GstRowPiece *piece, gpointer data);

/* The GstRowWording of launch lines and applications. Never returns NULL. */
char *gst_row_word_as_property (const GstRowPiece *piece, gpointer unused);

/* Appends the sentence to @out. Returns FALSE if @wording could not spell a mark outside
 * of brackets; such a mark is written as in a launch line. */
gboolean gst_row_sentence_write (
    const GArray *self, GstRowWording wording, gpointer data, GString *out);
