/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowconcat: stacks inputs, or lays them side by side. */
#include "elements/concat-element.h"
#include "elements/elements.h"

#define PAD_PREFIX "sink_"
#define PAD_TEMPLATE PAD_PREFIX "%u"

G_DECLARE_FINAL_TYPE (GstRowConcat, gst_row_concat, GST, ROW_CONCAT, GstRowConcatElement)

/* Pads and files share one series of numbers, which gives their order. */
typedef struct {
  guint64 number;
  GstRowConcatInput input;
} Numbered;

struct _GstRowConcat {
  GstRowConcatElement parent;
  GArray
      *files; /* of Numbered, each with a reference to its source's owner; object lock */
};

G_DEFINE_FINAL_TYPE (GstRowConcat, gst_row_concat, GST_TYPE_ROW_CONCAT_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    rowconcat, "rowconcat", GST_RANK_NONE, gst_row_concat_get_type ());

static gboolean
parse_pad_name (const char *name, guint64 *number)
{
  return g_str_has_prefix (name, PAD_PREFIX) &&
      g_ascii_string_to_unsigned (
          name + strlen (PAD_PREFIX), 10, 0, G_MAXINT, number, NULL);
}

static int
compare_numbers (gconstpointer a, gconstpointer b)
{
  guint64 first = ((const Numbered *) a)->number, second = ((const Numbered *) b)->number;

  return (first > second) - (first < second);
}

/* The number after those of all inputs. */
static guint64
choose_number (GstRowConcat *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (GST_OBJECT_GET_LOCK (self));
  guint64 next = 0, number;

  if (self->files->len > 0)
    next = g_array_index (self->files, Numbered, self->files->len - 1).number + 1;
  for (GList *link = GST_ELEMENT (self)->sinkpads; link != NULL; link = link->next)
    if (parse_pad_name (GST_PAD_NAME (link->data), &number))
      next = MAX (next, number + 1);
  return next;
}

static gboolean
add_file (GstRowConcat *self, GstElement *element)
{
  const GstRowFileSource *source = gst_row_file_src_get_source (element);
  Numbered file = { choose_number (self), { NULL, source } };

  if (source == NULL)
    return FALSE;
  gst_object_ref_sink (element);
  GST_OBJECT_LOCK (self);
  g_array_append_val (self->files, file);
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static void
clear_file (gpointer file)
{
  gst_object_unref (((Numbered *) file)->input.source->owner);
}

/* The Numbered pads and files, in their order. */
static GArray *
list_inputs (GstRowConcat *self)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (Numbered));

  GST_OBJECT_LOCK (self);
  g_array_append_vals (list, self->files->data, self->files->len);
  for (GList *link = GST_ELEMENT (self)->sinkpads; link != NULL; link = link->next) {
    Numbered pad = { .input.pad_name = GST_PAD_NAME (link->data) };

    if (parse_pad_name (pad.input.pad_name, &pad.number))
      g_array_append_val (list, pad);
  }
  GST_OBJECT_UNLOCK (self);
  g_array_sort (list, compare_numbers);
  return list;
}

/* A pad that is requested without a number comes after all others. */
static GstPad *
request_new_pad (
    GstElement *element, GstPadTemplate *templ, const char *name, const GstCaps *caps)
{
  g_autofree char *numbered = NULL;
  guint64 number = 0;

  if (name == NULL || g_str_equal (name, PAD_TEMPLATE))
    number = choose_number (GST_ROW_CONCAT (element));
  else if (!parse_pad_name (name, &number))
    return NULL;
  if (number > G_MAXINT)
    return NULL;
  numbered = g_strdup_printf (PAD_TEMPLATE, (guint) number);
  return gst_row_element_add_pad (GST_ROW_ELEMENT (element), templ, numbered);
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowConcat *self = GST_ROW_CONCAT (element);
  g_autoptr (GArray) list = list_inputs (self);
  g_autofree GstRowConcatInput *inputs = g_new (GstRowConcatInput, list->len);

  for (guint i = 0; i < list->len; i++) {
    inputs[i] = g_array_index (list, Numbered, i).input;
    if (inputs[i].source != NULL)
      inputs[i].location = inputs[i].source->file.location;
  }
  return gst_row_concat_element_open (&self->parent, inputs, list->len, error);
}

static void
finalize (GObject *object)
{
  g_array_unref (GST_ROW_CONCAT (object)->files);
  G_OBJECT_CLASS (gst_row_concat_parent_class)->finalize (object);
}

static void
gst_row_concat_class_init (GstRowConcatClass *concat_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (concat_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Row concatenator",
      "Filter/Rows", "Stacks inputs, or lays them side by side", GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (
      klass, PAD_TEMPLATE, GST_PAD_SINK, GST_PAD_REQUEST, GST_ROW_CAPS);
  GST_ELEMENT_CLASS (klass)->request_new_pad = request_new_pad;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  klass->open_rows = open_rows;

  /* While the element is stopped: makes a rowfilesrc that is in no bin the next input,
   * and takes its floating reference. Its properties are read at each start, and it never
   * runs itself. Returns FALSE for any other element, which has to be linked instead. */
  g_signal_new_class_handler ("add-file", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (add_file), NULL, NULL, NULL,
      G_TYPE_BOOLEAN, 1, GST_TYPE_ELEMENT);
}

static void
gst_row_concat_init (GstRowConcat *self)
{
  self->files = g_array_new (FALSE, FALSE, sizeof (Numbered));
  g_array_set_clear_func (self->files, clear_file);
}
