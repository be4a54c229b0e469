/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xml-pieces.h"

#include "simd/simd.h"
#include "stream/parallel-map.h"
#include "stream/prefetch.h"

#define PIECE_SIZE ((gsize) 250 << 10)

/* A small part, or a look at the first rows, is not worth a thread. */
#define PIECES_BEFORE_POOL 3

typedef struct {
  GstRowTask parent;
  const GstRowXmlScanner *scanner;
  gconstpointer data;
  GstRowBlock *bytes;
  gboolean is_last;
  GError *error; /* of reading it */
  GstRowXmlItems found;
  gboolean is_scanned;
} Piece;

struct _GstRowXmlPieces {
  GstRowXml *xml;
  const GstRowXmlScanner *scanner;
  gconstpointer data;
  GstRowMap *map;
  GstRowBlock *rest; /* read, and in no piece yet */
  guint64 n_pieces;
  gboolean is_drained;
  gboolean has_cut_all;
};

static void
scan_piece (GstRowTask *task)
{
  Piece *self = (Piece *) task;
  const char *start = self->bytes->data;
  gsize size = self->bytes->size;
  g_autoptr (GstRowBlock) room = gst_row_block_new (size + 1);
  GString scratch = { room->data, 0, size + 1 };

  self->found =
      (GstRowXmlItems){ gst_row_block_new (size / 2), gst_row_block_new (size / 4) };
  self->is_scanned = gst_row_simd_list ()[0]->is_utf8 (start, size) &&
      self->scanner->scan (start, start + size, self->data, &scratch, &self->found);
}

static void
free_piece (GstRowTask *task)
{
  Piece *self = (Piece *) task;

  gst_row_owner_unref (self->bytes);
  g_clear_pointer (&self->found.items, gst_row_owner_unref);
  g_clear_pointer (&self->found.text, gst_row_owner_unref);
  g_clear_error (&self->error);
  g_free (self);
}

/* The size up to the end of the last item, or of the first. 0 if there is none. */
static gsize
find_cut (const GstRowBlock *bytes, const char *tag, gboolean wants_first)
{
  const char *start = bytes->data, *at = start + bytes->size;
  gsize size = strlen (tag);

  if (wants_first)
    return (at = memmem (start, bytes->size, tag, size)) != NULL ? at + size - start : 0;
  while ((at = memrchr (start, '<', at - start)) != NULL)
    if (at + size <= start + bytes->size && memcmp (at, tag, size) == 0)
      return at + size - start;
  return 0;
}

/* The cuts depend on the bytes alone, so every run reads the part alike. */
static void
add_piece (GstRowXmlPieces *self, GCancellable *cancellable)
{
  GstRowReader *reader = self->xml->bytes;
  GstRowBlock *bytes = self->rest;
  Piece *piece = g_new (Piece, 1);
  gsize cut;

  *piece =
      (Piece){ { NULL, free_piece, 2 * PIECE_SIZE }, self->scanner, self->data, bytes };
  while (!self->is_drained && bytes->size < PIECE_SIZE) {
    gssize count = reader->read (reader, bytes->data + bytes->size,
        PIECE_SIZE - bytes->size, cancellable, &piece->error);

    bytes->size += MAX (count, 0);
    self->is_drained = count <= 0;
  }
  cut = find_cut (bytes, self->scanner->end_tag, self->n_pieces == 0);
  self->rest = gst_row_block_new (PIECE_SIZE);
  if (cut > 0) {
    gst_row_block_append (&self->rest, bytes->data + cut, bytes->size - cut);
    bytes->size = cut;
    memset (bytes->data + cut, 0, GST_ROW_PADDING);
  }
  piece->is_last = piece->error != NULL || (self->is_drained && cut == 0);
  self->has_cut_all = piece->is_last;
  if (self->n_pieces++ > 0 && cut > 0 && !piece->is_last) {
    if (self->n_pieces > PIECES_BEFORE_POOL)
      piece->parent.run = scan_piece;
    else
      scan_piece (&piece->parent);
  }
  gst_row_map_add (self->map, &piece->parent);
}

gboolean
gst_row_xml_pieces_step (GstRowXmlPieces *self, GCancellable *cancellable, GError **error)
{
  const gboolean may_read_ahead = gst_row_may_read_ahead (GST_ROW_BULK_DEMAND);
  Piece *piece;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  while (!self->has_cut_all &&
      (may_read_ahead && self->n_pieces > PIECES_BEFORE_POOL
              ? gst_row_map_has_room
              : gst_row_map_is_empty) (self->map))
    add_piece (self, cancellable);

  piece = gst_row_map_take (self->map);
  if (piece->error != NULL)
    g_propagate_error (error, g_steal_pointer (&piece->error));
  else if (!piece->is_scanned || !gst_row_xml_is_between_items (self->xml) ||
      !self->scanner->take (self->xml, &piece->found))
    gst_row_xml_feed (
        self->xml, piece->bytes->data, piece->bytes->size, piece->is_last, error);
  free_piece (&piece->parent);
  return *error == NULL;
}

GstRowXmlPieces *
gst_row_xml_pieces_new (
    GstRowXml *xml, const GstRowXmlScanner *scanner, gconstpointer data)
{
  GstRowXmlPieces *self = g_new (GstRowXmlPieces, 1);

  *self = (GstRowXmlPieces){ xml, scanner, data, gst_row_map_new (),
    gst_row_block_new (PIECE_SIZE) };
  return self;
}

void
gst_row_xml_pieces_free (GstRowXmlPieces *self)
{
  gst_row_map_free (self->map);
  gst_row_owner_unref (self->rest);
  g_free (self);
}
