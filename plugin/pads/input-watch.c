/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/input-watch.h"

#include "io/descriptor.h"
#include "pads/downstream.h"
#include "pads/upstream.h"

const GstRowOption gst_row_empty_input_options[] = {
  { "allow-empty",
      "An input may be empty, and an empty result may replace a file or a table", 0,
      G_TYPE_BOOLEAN },
  { NULL },
};

const GstRowOption gst_row_empty_output_options[] = {
  { "allow-empty", "Replace the output even if an input or the result is empty", 0,
      G_TYPE_BOOLEAN },
  { NULL },
};

struct _GstRowInputWatch {
  GstRowStream parent;
  GstRowStream *rows;
  GstRowWarnings warnings; /* the decoder's */
  GstRowInput *input;      /* NULL for stored rows */
  GstRowFindings findings;
  const GstRowReadHints *hints; /* or NULL */
  gboolean may_be_empty;
  gboolean has_rows;
};

void
gst_row_input_watch_set (GstRowInputWatch *self, const char *fact, const char *text)
{
  if (self->input != NULL)
    gst_row_input_set (self->input, fact, text);
}

static GstRowBatch *
watch_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  GstRowInputWatch *self = (GstRowInputWatch *) stream;
  GstRowBatch *batch = gst_row_stream_next (self->rows, max_rows, cancellable, error);

  if (batch == NULL) {
    self->has_rows |= self->hints != NULL && self->hints->has_ruled_out_rows;
    if (*error == NULL && !self->has_rows)
      gst_row_input_watch_set (self, GST_ROW_FACT_LACKS_ROWS, "");
    return NULL;
  }
  self->has_rows |= batch->n_rows > 0;
  /* What the first reading of stored rows skipped is not known here. */
  if (self->input == NULL)
    batch->skipped.is_counted = FALSE;
  return batch;
}

static void
watch_close (GstRowStream *stream)
{
  gst_row_stream_close (((GstRowInputWatch *) stream)->rows);
}

static void
watch_clear (GstRowStream *stream)
{
  g_clear_pointer (&((GstRowInputWatch *) stream)->rows, gst_row_stream_free);
}

static GstRowInput *
add_input (GstRowElement *element, GstRowElement *owner, const char *name, guint number,
    gboolean is_stacked)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (GST_ELEMENT (element), "src");
  GstRowInput *input =
      gst_row_job_add_input (gst_row_element_get_job (element), owner, name, number);

  if (is_stacked || gst_row_downstream_is_stacked (pad, NULL))
    gst_row_input_set (input, GST_ROW_FACT_IS_STACKED, "");
  return input;
}

static void
add_earlier_inputs (GstRowElement *element, GstRowElement *owner, GVariant *list)
{
  for (guint i = 0; i < g_variant_n_children (list); i++) {
    g_autoptr (GVariant) facts = g_variant_get_child_value (list, i);
    GstRowInput *input = add_input (element, owner, "", i, FALSE);
    const char *fact, *text;
    GVariantIter iter;

    g_variant_iter_init (&iter, facts);
    while (g_variant_iter_next (&iter, "(&s&s)", &fact, &text))
      gst_row_input_set (input, fact, text);
  }
}

/* NULL for a pipe, which has no path. */
static char *
find_uri (int fd)
{
  g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", fd);
  g_autofree char *path = fd >= 0 ? g_file_read_link (link, NULL) : NULL;

  return path != NULL ? g_filename_to_uri (path, NULL, NULL) : NULL;
}

static GstRowInputWatch *
watch_new (gboolean may_be_empty)
{
  static const GstRowStreamClass klass = { watch_next, watch_close, watch_clear };
  GstRowInputWatch *self = gst_row_stream_new (&klass, sizeof *self);

  self->may_be_empty = may_be_empty;
  return self;
}

GstRowInputWatch *
gst_row_input_watch_resume (
    GstRowElement *element, GstRowElement *owner, const char *name, gboolean may_be_empty)
{
  GstRowInputWatch *self = watch_new (may_be_empty);

  self->input = gst_row_job_get_input (gst_row_element_get_job (element), owner, name, 0);
  return self;
}

GstRowInputWatch *
gst_row_input_watch_new (
    GstRowElement *element, const char *name, int fd, gboolean may_be_empty)
{
  return gst_row_input_watch_new_for_owner (
      element, element, name, fd, may_be_empty, FALSE);
}

GstRowInputWatch *
gst_row_input_watch_new_for_owner (GstRowElement *element, GstRowElement *owner,
    const char *name, int fd, gboolean may_be_empty, gboolean is_stacked)
{
  GstRowInputWatch *self = watch_new (may_be_empty);
  GVariant *made_from = g_object_get_data (G_OBJECT (owner), GST_ROW_MADE_FROM_KEY);
  g_autofree char *uri = find_uri (fd);

  if (made_from != NULL)
    add_earlier_inputs (element, owner, made_from);
  else
    self->input = add_input (element, owner, name, 0, is_stacked);
  gst_row_input_watch_set (self, GST_ROW_FACT_FILE, uri);
  gst_row_input_watch_set (self, GST_ROW_FACT_MAY_BE_EMPTY, may_be_empty ? "" : NULL);
  return self;
}

GstRowInputWatch *
gst_row_input_watch_new_for_bytes (GstRowElement *element, gboolean may_be_empty)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (GST_ELEMENT (element), "sink");
  g_autofree char *name = gst_row_upstream_describe (pad);
  int fd = gst_row_upstream_open_file (pad);
  GstRowInputWatch *self = gst_row_input_watch_new (element, name, fd, may_be_empty);

  gst_row_descriptor_close (&fd);
  return self;
}

static void
note (gpointer data, const char *name, const GValue *value)
{
  GstRowInputWatch *self = data;

  if (G_VALUE_HOLDS_STRING (value))
    gst_row_input_watch_set (self, name, g_value_get_string (value));
  if (self->findings.note != NULL)
    self->findings.note (self->findings.data, name, value);
}

/* A failed export or producer leaves zero bytes, a byte order mark or blank lines. */
static void
notice_no_header (gpointer data, const char *input)
{
  GstRowInputWatch *self = data;

  gst_row_input_watch_set (self, GST_ROW_FACT_LACKS_HEADER, "");
  gst_row_warn (&self->warnings,
      "{input:%s} is empty, as after a failed export.\n"
      "If it may be, read it with {allow-empty=true}.",
      input);
}

void
gst_row_input_watch_listen (
    GstRowInputWatch *self, GstRowCsvOptions *csv, GstRowDecoderOptions *decoder)
{
  self->findings = decoder->findings;
  self->warnings = decoder->warnings;
  decoder->findings = (GstRowFindings){ note, self };
  if (!self->may_be_empty)
    csv->empty_watch = (GstRowEmptyWatch){ notice_no_header, self };

  gst_row_input_watch_set (self, "header", csv->header ? "true" : "false");
  gst_row_input_watch_set (self, "null-text", csv->null_text);
  if (csv->dialect == GST_ROW_DIALECT_POSTGRESQL) {
    gst_row_input_watch_set (self, "dialect", "postgresql");
    gst_row_input_watch_set (self, "delimiter", csv->delimiter);
  }
}

void
gst_row_input_watch_set_hints (GstRowInputWatch *self, const GstRowReadHints *hints)
{
  self->hints = hints;
}

GstRowStream *
gst_row_input_watch_wrap (GstRowInputWatch *self, GstRowStream *rows)
{
  if ((self->rows = rows) != NULL)
    return &self->parent;
  gst_row_stream_free (&self->parent);
  return NULL;
}
