/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xlsx-write-part.h"

typedef struct {
  GstRowReader parent;
  char *text;           /* the head and the tail */
  GstRowTempFile *body; /* or NULL */
  guint64 body_start;
  guint64 body_size;
  guint64 offset;
} Part;

static gssize
part_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Part *self = (Part *) reader;
  guint64 body_end = self->body_start + self->body_size;

  if (self->offset < self->body_start) {
    size = MIN (size, self->body_start - self->offset);
    memcpy (buffer, self->text + self->offset, size);
  } else if (self->offset < body_end) {
    size = MIN (size, body_end - self->offset);
    if (!gst_row_temp_file_read (
            self->body, self->offset - self->body_start, buffer, size, error))
      return -1;
  } else {
    size = MIN (size, reader->file_size - self->offset);
    memcpy (buffer, self->text + (self->offset - self->body_size), size);
  }
  self->offset += size;
  return (gssize) size;
}

static void
part_free (GstRowReader *reader)
{
  Part *self = (Part *) reader;

  g_clear_pointer (&self->body, gst_row_temp_file_unref);
  g_free ((char *) reader->name);
  g_free (self->text);
  g_free (self);
}

GstRowReader *
gst_row_xlsx_part_new_around (const char *name, const char *head, GstRowTempFile *body,
    guint64 body_size, const char *tail)
{
  Part *self = g_new0 (Part, 1);

  self->text = g_strconcat (head, tail, NULL);
  self->body = body != NULL ? gst_row_temp_file_ref (body) : NULL;
  self->body_start = strlen (head);
  self->body_size = body_size;
  self->parent = (GstRowReader){ part_read, NULL, part_free, g_strdup (name), TRUE,
    strlen (self->text) + body_size };
  return &self->parent;
}

GstRowReader *
gst_row_xlsx_part_new (const char *name, const char *xml)
{
  return gst_row_xlsx_part_new_around (name, xml, NULL, 0, "");
}
