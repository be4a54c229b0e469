/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Text for a person to read: its width, its colours, and users' text made harmless. */
#pragma once

#include <glib.h>

typedef enum {
  STYLE_PLAIN,
  STYLE_BOLD,
  STYLE_DIM,
  STYLE_RED,
  STYLE_GREEN,
  STYLE_YELLOW,
} Style;

/* What is to be written to standard output. */
typedef struct {
  GString *text;
  guint width; /* very large unless it is a terminal */
  gboolean has_colour;
} Screen;

void screen_init (Screen *self);
void screen_clear (Screen *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Screen, screen_clear)

/* @text has been through screen_spell() or screen_escape(), unless it is our own. */
void screen_add (Screen *self, Style style, const char *text);

/* The same in lines that fit, from the column @indent on, where the text so far ends. */
void screen_add_paragraph (Screen *self, Style style, const char *text, guint indent);

/* Writes the text so far. */
gboolean screen_flush (Screen *self, GError **error);

/* A value or a name, shortened if long. It is in quotes and has escapes if it would else
 * be invisible, act on the terminal or look like another. @size may be -1. */
char *screen_spell (const char *text, gssize size);

/* The first of @names, spelled so, with commas between them. */
char *screen_spell_list (const char *const *names);

/* A message, with escapes for all that is invisible but its line ends. */
char *screen_escape (const char *message);

/* The columns that @text takes. */
guint screen_measure (const char *text);

/* @text, or as much as fits in @width with an ellipsis. */
char *screen_cut (const char *text, guint width);

#define ELLIPSIS "…"
