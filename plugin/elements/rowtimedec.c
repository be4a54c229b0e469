/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowtimedec: a row for each buffer of any stream, or for each of its regions. */
#include "elements/elements.h"
#include "row/batch-builder.h"
#include "value/nanoseconds.h"

/* The start of GstVideoRegionOfInterestMeta, whose layout is stable. Linking the video
 * library for it would make every join of files load that. */
#define REGION_API "GstVideoRegionOfInterestMetaAPI"
typedef struct {
  GstMeta meta;
  GQuark label;
  int id, parent_id;
  guint box[4];
} Region;

G_DECLARE_FINAL_TYPE (GstRowTimeDec, gst_row_time_dec, GST, ROW_TIME_DEC, GstRowElement)

struct _GstRowTimeDec {
  GstRowElement parent;
  char *origin;
  gboolean regions;

  /* The streaming thread's, set at a stream's first buffer. */
  GstRowSchema *schema;
  GstRowTime origin_time;
  gboolean has_zone;
  gboolean has_text;
  GstRowBuilder *builder;
  GstRowBlock *text;
  guint column;
};

G_DEFINE_FINAL_TYPE (GstRowTimeDec, gst_row_time_dec, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    rowtimedec, "rowtimedec", GST_RANK_NONE, gst_row_time_dec_get_type ());

static const GstRowOption own_options[] = {
  GST_ROW_OPTION_STRING ("origin", GstRowTimeDec, origin, NULL,
      "The timestamp at which the media starts, which adds a column time"),
  GST_ROW_OPTION_BOOLEAN ("regions", GstRowTimeDec, regions, FALSE,
      "Give a row for each region of interest, with its label and its box"),
  { NULL },
};

static gboolean
read_origin (const GstRowTimeDec *self, GstRowTime *time, GError **error)
{
  return gst_row_time_read_origin (time, self->origin, &(GstRowNotation){ 0 }, error) &&
      (time->is_timestamp ||
          gst_row_fail (error, SETTINGS,
              "{origin} is not a timestamp.\nWrite one such as 2025-03-31T09:30:00Z."));
}

static void
add_column (GstRowTimeDec *self, const char *name, GstRowColumnType type)
{
  gst_row_schema_add (self->schema, (GstRowColumn){ name, type }, NULL);
}

static void
start_stream (GstRowTimeDec *self, GstCaps *caps)
{
  static const char *const box[] = { "x", "y", "width", "height" };

  g_clear_pointer (&self->schema, gst_row_schema_unref);
  self->schema = gst_row_schema_new (FALSE);
  self->has_text = caps != NULL && gst_caps_get_size (caps) > 0 &&
      gst_structure_has_name (gst_caps_get_structure (caps, 0), "text/x-raw");
  add_column (self, "index", GST_ROW_COLUMN_TYPE_INTEGER);
  add_column (self, "pts", GST_ROW_COLUMN_TYPE_DECIMAL);
  add_column (self, "duration", GST_ROW_COLUMN_TYPE_DECIMAL);
  add_column (self, "size", GST_ROW_COLUMN_TYPE_INTEGER);
  if (self->has_text)
    add_column (self, "text", GST_ROW_COLUMN_TYPE_TEXT);
  if (self->origin != NULL && read_origin (self, &self->origin_time, NULL)) {
    self->has_zone = self->origin_time.has_zone;
    add_column (self, "time",
        self->has_zone ? GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ
                       : GST_ROW_COLUMN_TYPE_TIMESTAMP);
  }
  if (self->regions)
    add_column (self, "label", GST_ROW_COLUMN_TYPE_TEXT);
  for (guint i = 0; self->regions && i < G_N_ELEMENTS (box); i++)
    add_column (self, box[i], GST_ROW_COLUMN_TYPE_INTEGER);
}

static void
put_cell (GstRowTimeDec *self, const char *bytes, gsize size, GstRowSpelling spelling)
{
  gst_row_builder_set (self->builder, self->column++,
      bytes != NULL ? (GstRowCell){ bytes, size, spelling } : GST_ROW_CELL_NULL);
}

/* Puts what has been written to the text, or a null if that is nothing. */
static void
put_written (GstRowTimeDec *self, GstRowSpelling spelling)
{
  put_cell (
      self, self->text->size > 0 ? self->text->data : NULL, self->text->size, spelling);
  self->text->size = 0;
}

static void
put_count (GstRowTimeDec *self, guint64 count)
{
  char digits[24];

  put_cell (self, digits, g_snprintf (digits, sizeof digits, "%" G_GUINT64_FORMAT, count),
      GST_ROW_SPELLING_JSON);
}

static gboolean
put_text (GstRowTimeDec *self, const GstRowFrame *frame, GError **error)
{
  gsize size;
  g_autofree char *text = NULL;

  gst_buffer_extract_dup (
      frame->buffer, 0, gst_buffer_get_size (frame->buffer), (gpointer *) &text, &size);
  while (size > 0 && text[size - 1] == '\0')
    size--;
  if (size > GST_ROW_MAX_ROW_SIZE ||
      (size > 0 && !g_utf8_validate_len (text, size, NULL)))
    return gst_row_fail (error, ENCODING,
        "the text of buffer %" G_GUINT64_FORMAT " is not UTF-8 of at most 256 MiB.",
        frame->index);
  put_cell (self, size > 0 ? text : "", size, GST_ROW_SPELLING_TEXT);
  return TRUE;
}

/* A buffer before its segment has a negative time. */
static gboolean
find_stream_time (const GstRowFrame *frame, gint64 *time)
{
  guint64 size = GST_BUFFER_PTS (frame->buffer);
  int sign = 1;

  if (!GST_CLOCK_TIME_IS_VALID (size))
    return FALSE;
  if (frame->segment->format == GST_FORMAT_TIME)
    sign = gst_segment_to_stream_time_full (frame->segment, GST_FORMAT_TIME, size, &size);
  *time = sign * (gint64) size;
  return sign != 0;
}

static gboolean
add_row (
    GstRowTimeDec *self, const GstRowFrame *frame, const Region *region, GError **error)
{
  gint64 pts;
  const gboolean has_pts = find_stream_time (frame, &pts);

  self->column = 0;
  put_count (self, frame->index);
  if (has_pts)
    gst_row_seconds_write (pts, &self->text);
  put_written (self, GST_ROW_SPELLING_JSON);
  if (GST_BUFFER_DURATION_IS_VALID (frame->buffer))
    gst_row_seconds_write ((gint64) GST_BUFFER_DURATION (frame->buffer), &self->text);
  put_written (self, GST_ROW_SPELLING_JSON);
  put_count (self, gst_buffer_get_size (frame->buffer));
  if (self->has_text && !put_text (self, frame, error))
    return FALSE;
  if (self->origin != NULL) {
    if (has_pts)
      gst_row_instant_write (
          gst_row_time_add (self->origin_time, pts), self->has_zone, &self->text);
    put_written (self, GST_ROW_SPELLING_TEXT);
  }
  if (region != NULL) {
    g_autofree char *label = region->label != 0
        ? g_utf8_make_valid (g_quark_to_string (region->label), -1)
        : NULL;

    put_cell (self, label, label != NULL ? strlen (label) : 0, GST_ROW_SPELLING_TEXT);
    for (guint i = 0; i < G_N_ELEMENTS (region->box); i++)
      put_count (self, region->box[i]);
  }
  gst_row_builder_end_row (self->builder);
  return TRUE;
}

static gboolean
add_regions (GstRowTimeDec *self, const GstRowFrame *frame, GError **error)
{
  const GType api = g_type_from_name (REGION_API);
  gpointer state = NULL;
  GstMeta *meta;

  while (api != 0 &&
      (meta = gst_buffer_iterate_meta_filtered (frame->buffer, &state, api)) != NULL)
    if (!add_row (self, frame, (const Region *) meta, error))
      return FALSE;
  return TRUE;
}

static GstRowBatch *
read_frame (GstElement *element, const GstRowFrame *frame, GError **error)
{
  GstRowTimeDec *self = GST_ROW_TIME_DEC (element);
  g_autoptr (GstRowBatch) batch = NULL;
  gboolean is_read;

  if (frame->index == 0)
    start_stream (self, frame->caps);
  is_read = frame->buffer == NULL ||
      (self->regions ? add_regions (self, frame, error)
                     : add_row (self, frame, NULL, error));
  batch = gst_row_builder_finish (self->builder, self->schema);
  return is_read ? g_steal_pointer (&batch) : NULL;
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowTimeDec *self = GST_ROW_TIME_DEC (element);

  if (self->origin != NULL && !read_origin (self, &(GstRowTime){ 0 }, error))
    return NULL;
  return gst_row_element_read_frames (element, "sink", read_frame);
}

static void
finalize (GObject *object)
{
  GstRowTimeDec *self = GST_ROW_TIME_DEC (object);

  g_clear_pointer (&self->schema, gst_row_schema_unref);
  gst_row_builder_free (self->builder);
  gst_row_owner_unref (self->text);
  G_OBJECT_CLASS (gst_row_time_dec_parent_class)->finalize (object);
}

static void
gst_row_time_dec_class_init (GstRowTimeDecClass *dec_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (dec_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Timed row decoder",
      "Filter/Analyzer/Rows", "Gives a row with the times of each buffer of any stream",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, NULL);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (klass, own_options, 0);
  klass->open_rows = open_rows;
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
gst_row_time_dec_init (GstRowTimeDec *self)
{
  self->builder = gst_row_builder_new ();
  self->text = gst_row_block_new (0);
  /* A pipeline sends an EOS to its sources only: see pads/sent-eos.c. */
  GST_OBJECT_FLAG_SET (self, GST_ELEMENT_FLAG_SOURCE);
}
