/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/table.h"

#define GAP 2

/* What a column may be cut to: always, to save a block, and within a block. */
#define MAX_WIDTH 60
#define MIN_WIDTH 14
#define BLOCK_WIDTH 30

/* So few columns, such as a key with its old and new value, are cut further. */
#define FEW_COLUMNS 6
#define MIN_WIDTH_OF_FEW 8

typedef struct {
  char *text;
  Style style;
} Cell;

typedef struct {
  guint width;
  gboolean is_right_aligned;
} Column;

struct _Table {
  GArray *cells;
  Column *columns;
  guint n_columns;
};

static void
cell_clear (gpointer cell)
{
  g_free (((Cell *) cell)->text);
}

Table *
table_new (guint n_columns)
{
  Table *self = g_new (Table, 1);

  *self = (Table){ g_array_new (FALSE, FALSE, sizeof (Cell)), g_new0 (Column, n_columns),
    n_columns };
  g_array_set_clear_func (self->cells, cell_clear);
  return self;
}

void
table_free (Table *self)
{
  g_array_unref (self->cells);
  g_free (self->columns);
  g_free (self);
}

void
table_add (Table *self, Style style, char *text)
{
  Column *column = &self->columns[self->cells->len % self->n_columns];
  guint width = screen_measure (text);

  column->width = MAX (column->width, width);
  g_array_append_vals (self->cells, &(Cell){ text, style }, 1);
}

void
table_add_value (Table *self, Style style, const GString *value)
{
  if (value == NULL)
    table_add (self, STYLE_DIM, g_strdup ("null"));
  else
    table_add (self, style, screen_spell (value->str, (gssize) value->len));
}

void
table_align_right (Table *self, guint column)
{
  self->columns[column].is_right_aligned = TRUE;
}

/* Where the block of columns from @first on ends, if none is wider than @most. */
static guint
find_block_end (const Table *self, guint first, guint most, guint room)
{
  guint used = MIN (self->columns[0].width, most), end = first;

  for (; end < self->n_columns; end++) {
    used += GAP + MIN (self->columns[end].width, most);
    if (used > room)
      break;
  }
  return end;
}

static guint
choose_most (const Table *self, guint room)
{
  guint lead = MIN (self->columns[0].width, room / 2) + GAP;
  guint least = self->n_columns <= FEW_COLUMNS ? MIN_WIDTH_OF_FEW : MIN_WIDTH;

  for (guint most = MAX_WIDTH; most >= least; most--)
    if (find_block_end (self, 1, most, room) == self->n_columns)
      return most;
  return room > lead ? MIN (room - lead, BLOCK_WIDTH) : 1;
}

/* *@owed counts the spaces that are written only if text follows them. */
static void
draw_cell (
    const Cell *cell, const Column *column, guint most, guint *owed, Screen *screen)
{
  g_autofree char *text = screen_cut (cell->text, most);
  guint spare = MIN (column->width, most) - screen_measure (text);
  guint before = column->is_right_aligned ? spare : 0;

  *owed += before;
  if (*text != '\0') {
    g_string_append_printf (screen->text, "%*s", (int) *owed, "");
    screen_add (screen, cell->style, text);
    *owed = 0;
  }
  *owed += spare - before + GAP;
}

static void
draw_block (const Table *self, guint first, guint end, guint most, Screen *screen)
{
  for (guint start = 0; start < self->cells->len; start += self->n_columns) {
    const Cell *row = &g_array_index (self->cells, Cell, start);
    guint owed = 0;

    draw_cell (row, self->columns, most, &owed, screen);
    for (guint i = first; i < end; i++)
      draw_cell (&row[i], &self->columns[i], most, &owed, screen);
    screen_add (screen, STYLE_PLAIN, "\n");
  }
}

void
table_draw (const Table *self, Screen *screen)
{
  guint most = choose_most (self, screen->width);

  for (guint first = 1, end = 0; end < self->n_columns; first = end) {
    end = find_block_end (self, first, most, screen->width);
    end = MIN (MAX (end, first + 1), self->n_columns);
    screen_add (screen, STYLE_PLAIN, "\n");
    draw_block (self, first, end, most, screen);
  }
}
