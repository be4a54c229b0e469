/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowconcat: stacks inputs, or lays them side by side. */
#include "elements/elements.h"
#include "elements/join-properties.h"

#define PAD_PREFIX "sink_"
#define PAD_TEMPLATE PAD_PREFIX "%u"

G_DECLARE_FINAL_TYPE (GstRowConcat, gst_row_concat, GST, ROW_CONCAT, GstRowElement)

struct _GstRowConcat {
  GstRowElement parent;
  GstRowConcatOptions options;
};

G_DEFINE_FINAL_TYPE (GstRowConcat, gst_row_concat, GST_TYPE_ROW_ELEMENT)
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
  guint64 first = *(const guint64 *) a, second = *(const guint64 *) b;

  return (first > second) - (first < second);
}

/* The numbers of the sink pads, in ascending order. */
static GArray *
list_inputs (GstElement *element)
{
  GArray *numbers = g_array_new (FALSE, FALSE, sizeof (guint64));
  guint64 number;

  GST_OBJECT_LOCK (element);
  for (GList *link = element->sinkpads; link != NULL; link = link->next)
    if (parse_pad_name (GST_PAD_NAME (link->data), &number))
      g_array_append_val (numbers, number);
  GST_OBJECT_UNLOCK (element);
  g_array_sort (numbers, compare_numbers);
  return numbers;
}

/* A pad that is requested without a number comes after all others. */
static GstPad *
request_new_pad (
    GstElement *element, GstPadTemplate *templ, const char *name, const GstCaps *caps)
{
  g_autofree char *numbered = NULL;
  guint64 number = 0;

  if (name == NULL || g_str_equal (name, PAD_TEMPLATE)) {
    g_autoptr (GArray) taken = list_inputs (element);

    if (taken->len > 0)
      number = g_array_index (taken, guint64, taken->len - 1) + 1;
  } else if (!parse_pad_name (name, &number)) {
    return NULL;
  }
  if (number > G_MAXINT)
    return NULL;
  numbered = g_strdup_printf (PAD_TEMPLATE, (guint) number);
  return gst_row_element_add_pad (GST_ROW_ELEMENT (element), templ, numbered);
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  g_autoptr (GArray) numbers = list_inputs (GST_ELEMENT (element));
  g_autofree GstRowStream **inputs = g_new (GstRowStream *, numbers->len);

  for (guint i = 0; i < numbers->len; i++) {
    g_autofree char *name =
        g_strdup_printf (PAD_TEMPLATE, (guint) g_array_index (numbers, guint64, i));

    inputs[i] = gst_row_element_read_rows (element, name);
  }
  return gst_row_concat_new (
      inputs, numbers->len, &GST_ROW_CONCAT (element)->options, error);
}

static void
gst_row_concat_class_init (GstRowConcatClass *concat_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (concat_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Row concatenator",
      "Filter/Rows", "Stacks inputs, or lays them side by side", GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (
      klass, PAD_TEMPLATE, GST_PAD_SINK, GST_PAD_REQUEST, GST_ROW_CAPS);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (
      klass, gst_row_concat_options, G_STRUCT_OFFSET (GstRowConcat, options));
  gst_row_element_class_add_options (
      klass, gst_row_concat_source_options, G_STRUCT_OFFSET (GstRowConcat, options));
  GST_ELEMENT_CLASS (klass)->request_new_pad = request_new_pad;
  klass->open_rows = open_rows;
}

static void
gst_row_concat_init (GstRowConcat *self)
{
}
