/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowtimeenc: rows to buffers with times, as subtitles have. */
#include "elements/elements.h"
#include "elements/join-properties.h"
#include "ops/cues/cues.h"

/* Not pango-markup: whoever draws this escapes it. */
#define TEXT_CAPS "text/x-raw, format=(string)utf8"
#define JSON_CAPS "application/x-json"

/* Of the last row, if nothing says when it ends. Muxers drop a buffer without one. */
#define LAST_DURATION GST_SECOND

G_DECLARE_FINAL_TYPE (GstRowTimeEnc, gst_row_time_enc, GST, ROW_TIME_ENC, GstRowElement)

struct _GstRowTimeEnc {
  GstRowElement parent;
  GstRowCueOptions options;
};

G_DEFINE_FINAL_TYPE (GstRowTimeEnc, gst_row_time_enc, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    rowtimeenc, "rowtimeenc", GST_RANK_NONE, gst_row_time_enc_get_type ());

static const GstRowOption cue_options[] = {
  GST_ROW_OPTION_STRING ("time", GstRowCueOptions, time, NULL,
      "The column with each row's start: seconds, a duration, or a timestamp"),
  GST_ROW_OPTION_STRING ("end", GstRowCueOptions, end, NULL,
      "The column with each row's end; unset or blank: a row lasts until the next"),
  GST_ROW_OPTION_INT64 ("duration", GstRowCueOptions, duration, GST_ROW_NO_DURATION,
      "The most nanoseconds that a row without an end lasts, so that a live one goes out at once; -1: it waits for the next"),
  GST_ROW_OPTION_STRING ("origin", GstRowCueOptions, origin, NULL,
      "The timestamp, or the number of seconds, at which the media starts"),
  GST_ROW_OPTION_STRING ("template", GstRowCueOptions, template, NULL,
      "Each row's text, such as \"{speed} km/h\"; unset: a JSON object"),
  { NULL },
};

typedef struct {
  GstRowTimedOutput parent;
  GstRowTimeEnc *element;
  GstRowCues *cues;
  gboolean has_segment;
  GstSegment segment; /* its position is how far buffers and gaps reach */
  GstBuffer *waiting; /* for the gap before it to go out */
} Output;

static void
settle_segment (Output *self)
{
  self->segment = gst_row_element_settle_timing (&self->element->parent,
      self->element->options.template != NULL ? TEXT_CAPS : JSON_CAPS);
  self->segment.position = self->segment.start;
  self->has_segment = TRUE;
}

/* Moves to the next row that is in force within the segment. */
static gboolean
find_cue (Output *self, GstRowSpan *span, GCancellable *cancellable, GError **error)
{
  for (;;) {
    gboolean has_cue = gst_row_cues_next (self->cues, span, cancellable, error);

    if (!self->has_segment)
      settle_segment (self);
    if (!has_cue)
      return FALSE;
    if (span->start >= 0 && (guint64) span->start >= self->segment.stop) {
      gst_row_cues_close (self->cues);
      return FALSE;
    }
    if (span->end > (gint64) self->segment.start ||
        span->start >= (gint64) self->segment.start)
      return TRUE;
  }
}

/* The last row is in force until the media ends, if the pipeline knows when that is. */
static GstClockTime
find_end (const Output *self, GstClockTime start)
{
  g_autoptr (GstObject) top = gst_row_find_top (GST_ELEMENT (self->element));
  gint64 duration;

  if (GST_CLOCK_TIME_IS_VALID (self->segment.stop))
    return self->segment.stop;
  return gst_element_query_duration (GST_ELEMENT (top), GST_FORMAT_TIME, &duration) &&
          duration > (gint64) start
      ? (GstClockTime) duration
      : start + LAST_DURATION;
}

static GstBuffer *
make_buffer (Output *self, GstRowSpan span, GError **error)
{
  GstRowBlock *text = gst_row_cues_write (self->cues, error);
  const GstClockTime start = MAX (span.start, (gint64) self->segment.start);
  const GstClockTime end = span.end == GST_ROW_NO_END
      ? find_end (self, start)
      : MIN ((guint64) span.end, self->segment.stop);
  GstBuffer *buffer;

  if (text == NULL)
    return NULL;
  buffer =
      text->size > 0 ? gst_buffer_new_memdup (text->data, text->size) : gst_buffer_new ();
  gst_row_owner_unref (text);
  GST_BUFFER_PTS (buffer) = start;
  GST_BUFFER_DURATION (buffer) = end - start;
  return buffer;
}

/* Without gaps, textoverlay and muxers would wait for text where there is none. */
static GstMiniObject *
output_next (GstRowTimedOutput *output, GCancellable *cancellable, GError **error)
{
  Output *self = (Output *) output;
  GstClockTime start;
  GstRowSpan span;

  if (self->waiting == NULL &&
      (!find_cue (self, &span, cancellable, error) ||
          (self->waiting = make_buffer (self, span, error)) == NULL))
    return NULL;
  start = GST_BUFFER_PTS (self->waiting);
  if (start > self->segment.position) {
    GstEvent *gap =
        gst_event_new_gap (self->segment.position, start - self->segment.position);

    self->segment.position = start;
    return GST_MINI_OBJECT (gap);
  }
  self->segment.position =
      MAX (self->segment.position, start + GST_BUFFER_DURATION (self->waiting));
  return GST_MINI_OBJECT (g_steal_pointer (&self->waiting));
}

static void
output_close (GstRowTimedOutput *output)
{
  gst_row_cues_close (((Output *) output)->cues);
}

static void
output_free (GstRowTimedOutput *output)
{
  Output *self = (Output *) output;

  gst_row_cues_free (self->cues);
  gst_clear_buffer (&self->waiting);
  g_free (self);
}

static GstRowTimedOutput *
open_timed (GstRowElement *element, GError **error)
{
  GstRowTimeEnc *self = GST_ROW_TIME_ENC (element);
  const Output output = { { output_next, output_close, output_free }, self,
    gst_row_cues_new (
        gst_row_element_read_rows (element, "sink"), &self->options, error) };

  return output.cues != NULL ? g_memdup2 (&output, sizeof output) : NULL;
}

static void
gst_row_time_enc_class_init (GstRowTimeEncClass *enc_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (enc_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Timed row encoder",
      "Codec/Encoder/Rows/Subtitle", "Turns rows with times into timed text or JSON",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (
      klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_pad (
      klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, TEXT_CAPS "; " JSON_CAPS);
  gst_row_element_class_add_options (
      klass, cue_options, G_STRUCT_OFFSET (GstRowTimeEnc, options));
  gst_row_element_class_add_options (
      klass, gst_row_notation_options, G_STRUCT_OFFSET (GstRowTimeEnc, options.notation));
  klass->open_timed = open_timed;
}

static void
gst_row_time_enc_init (GstRowTimeEnc *self)
{
}
