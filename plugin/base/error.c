/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/error.h"

#include <errno.h>
#include <gio/gio.h>

/* GLib keeps a domain's private data right before each of its errors, at this distance.
 */
#define PARTS_OFFSET \
  ((sizeof (GstRowErrorParts) + 2 * sizeof (gsize) - 1) & -(2 * sizeof (gsize)))

static _Thread_local gboolean omits_words;

void
gst_row_error_omit_words (gboolean omits)
{
  omits_words = omits;
}

static GstRowErrorParts *
get_parts (const GError *error)
{
  return (GstRowErrorParts *) ((char *) error - PARTS_OFFSET);
}

static void
init_parts (GError *error)
{
  static gint n_errors;

  *get_parts (error) = (GstRowErrorParts){ gst_row_sentence_new (),
    gst_row_sentence_new (), .values = g_ptr_array_new_null_terminated (1, g_free, TRUE),
    .serial = g_atomic_int_add (&n_errors, 1) };
}

static void
copy_parts (const GError *source, GError *copy)
{
  const GstRowErrorParts *from = get_parts (source);
  GstRowErrorParts *to = get_parts (copy);

  gst_row_sentence_append (to->cause, from->cause);
  gst_row_sentence_append (to->advice, from->advice);
  to->serial = from->serial;
  to->reason = from->reason;
  to->number = from->number;
  to->counts_lines = from->counts_lines;
  to->column = g_strdup (from->column);
  for (guint i = 0; i < from->values->len; i++)
    g_ptr_array_add (to->values, g_strdup (from->values->pdata[i]));
}

static void
clear_parts (GError *error)
{
  GstRowErrorParts *parts = get_parts (error);

  g_array_unref (parts->cause);
  g_array_unref (parts->advice);
  g_free (parts->column);
  g_ptr_array_unref (parts->values);
}

/**
 * gst_row_error_quark:
 *
 * Use %GST_ROW_ERROR in C.
 *
 * Returns: the domain of #GstRowError
 */
GQuark
gst_row_error_quark (void)
{
  static gsize domain;

  if (g_once_init_enter (&domain))
    g_once_init_leave (&domain,
        g_error_domain_register_static ("gst-row-error-quark", sizeof (GstRowErrorParts),
            init_parts, copy_parts, clear_parts));
  return domain;
}

GstRowErrorParts *
gst_row_error_get_parts (const GError *error)
{
  return error != NULL && error->domain == GST_ROW_ERROR ? get_parts (error) : NULL;
}

gboolean
gst_row_error_is_same (const GError *one, const GError *other)
{
  return g_error_matches (one, other->domain, other->code) &&
      (one->domain != GST_ROW_ERROR ||
          get_parts (one)->serial == get_parts (other)->serial);
}

const char *
gst_row_error_get_input (const GError *error)
{
  const GstRowErrorParts *parts = gst_row_error_get_parts (error);

  for (guint i = 0; parts != NULL && i < parts->cause->len; i++) {
    const GstRowPiece *piece = &g_array_index (parts->cause, GstRowPiece, i);

    if (piece->kind == GST_ROW_PIECE_TERM && g_str_equal (piece->name, "input"))
      return piece->text;
  }
  return NULL;
}

GStrv
gst_row_error_list_settings (const GError *error)
{
  const GstRowErrorParts *parts = gst_row_error_get_parts (error);
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (guint i = 0; parts != NULL && i < parts->advice->len; i++) {
    const GstRowPiece *piece = &g_array_index (parts->advice, GstRowPiece, i);

    if (piece->kind == GST_ROW_PIECE_SETTING &&
        !g_ptr_array_find (names, piece->name, NULL))
      g_ptr_array_add (names, (char *) piece->name);
  }
  return g_strdupv ((GStrv) names->pdata);
}

char *
gst_row_error_word (const GError *error, GstRowWording wording, gpointer data)
{
  const GstRowErrorParts *parts = gst_row_error_get_parts (error);
  g_autoptr (GString) advice = NULL;
  GString *out;

  if (parts == NULL || parts->cause->len == 0)
    return g_strdup (error->message);

  out = g_string_new (NULL);
  advice = g_string_new (NULL);
  gst_row_sentence_write (parts->cause, wording, data, out);
  if (gst_row_sentence_write (parts->advice, wording, data, advice) && advice->len > 0)
    g_string_append_printf (out, "\n%s", advice->str);
  return g_string_free (out, FALSE);
}

static gboolean
update_message (GError *error)
{
  char *message = gst_row_error_word (error, gst_row_word_as_property, NULL);

  g_free (error->message);
  error->message = message;
  return FALSE;
}

GError *
gst_row_error_new_valist (GstRowError code, const char *format, va_list arguments)
{
  GError *error = g_error_new_literal (GST_ROW_ERROR, code, "");

  if (omits_words)
    return error;
  gst_row_sentence_parse (
      get_parts (error)->cause, get_parts (error)->advice, format, arguments);
  update_message (error);
  return error;
}

void
gst_row_error_set (GError **error, GstRowError code, const char *format, ...)
{
  va_list arguments;

  if (error == NULL)
    return;
  va_start (arguments, format);
  g_propagate_error (error, gst_row_error_new_valist (code, format, arguments));
  va_end (arguments);
}

gboolean
gst_row_fail_errno (GError **error, const char *doing, const char *name)
{
  int cause = errno;

  gst_row_set_error (error, IO, "%s {input:%s}: %s.", doing, name, g_strerror (cause));
  return gst_row_error_advise_on_ulimit (error, cause);
}

gboolean
gst_row_error_advise_on_ulimit (GError **error, int cause)
{
  if (cause == EMFILE)
    gst_row_error_advise (error, "Raise the limit on open files (ulimit -n).");
  else if (cause == EFBIG)
    gst_row_error_advise (error,
        "Raise the limit on a file's size (ulimit -f), or use a disk that takes larger files.");
  return FALSE;
}

gboolean
gst_row_fail_stopped (GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "The pipeline was stopped");
  return FALSE;
}

/* The parts of *@error for changing its words, or NULL. An error made by g_error_new()
 * has no cause yet, and gets its message as the cause. */
static GstRowErrorParts *
find_parts (GError **error)
{
  GstRowErrorParts *parts =
      error != NULL && !omits_words ? gst_row_error_get_parts (*error) : NULL;

  if (parts != NULL && parts->cause->len == 0)
    g_array_append_vals (parts->cause,
        &(GstRowPiece){ GST_ROW_PIECE_TEXT, .text = g_strdup ((*error)->message) }, 1);
  return parts;
}

gboolean
gst_row_error_prepend (GError **error, const char *format, ...)
{
  GstRowErrorParts *parts = find_parts (error);
  g_autoptr (GArray) rest = NULL;
  va_list arguments;

  if (parts == NULL)
    return FALSE;
  rest = parts->cause;
  parts->cause = gst_row_sentence_new ();
  va_start (arguments, format);
  gst_row_sentence_parse (parts->cause, NULL, format, arguments);
  va_end (arguments);
  gst_row_sentence_append (parts->cause, rest);
  return update_message (*error);
}

gboolean
gst_row_error_append (GError **error, const char *format, ...)
{
  GstRowErrorParts *parts = find_parts (error);
  va_list arguments;

  if (parts == NULL)
    return FALSE;
  va_start (arguments, format);
  gst_row_sentence_parse (parts->cause, NULL, format, arguments);
  va_end (arguments);
  return update_message (*error);
}

gboolean
gst_row_error_advise (GError **error, const char *advice)
{
  GstRowErrorParts *parts = find_parts (error);

  if (parts == NULL)
    return FALSE;
  g_array_set_size (parts->advice, 0);
  if (advice != NULL)
    gst_row_sentence_parse_literal (parts->advice, advice);
  return update_message (*error);
}

gboolean
gst_row_error_replace_term (GError **error, const char *name, const char *marked)
{
  GstRowErrorParts *parts = find_parts (error);
  g_autoptr (GArray) old = NULL;

  if (parts == NULL)
    return FALSE;
  old = parts->advice;
  parts->advice = gst_row_sentence_new ();
  for (guint i = 0; i < old->len; i++) {
    GstRowPiece *piece = &g_array_index (old, GstRowPiece, i);

    if (piece->kind == GST_ROW_PIECE_TERM && g_str_equal (piece->name, name)) {
      gst_row_sentence_parse_literal (parts->advice, marked);
    } else {
      g_array_append_vals (parts->advice, piece, 1);
      piece->text = NULL;
    }
  }
  return update_message (*error);
}

gboolean
gst_row_error_locate (GError **error, GstRowPlace place, const char *separator)
{
  GstRowErrorParts *parts = find_parts (error);

  if (parts == NULL || place.input == NULL)
    return gst_row_error_prepend (error, "the input%s", separator);
  if (place.number == 0)
    return gst_row_error_prepend (error, "{input:%s}%s", place.input, separator);
  parts->number = place.number;
  parts->counts_lines = place.counts_lines;
  return gst_row_error_prepend (error, "{input:%s}, {unit:%s} %" G_GUINT64_FORMAT "%s",
      place.input, place.counts_lines ? "line" : "row", place.number, separator);
}

gboolean
gst_row_error_name_column (GError **error, const char *column)
{
  GstRowErrorParts *parts = find_parts (error);
  g_autofree char *quoted = NULL;

  if (parts == NULL)
    return FALSE;
  quoted = gst_row_quote (column, -1);
  if (parts->column == NULL)
    parts->column = g_strdup (column);
  return gst_row_error_prepend (error, "column %s: ", quoted);
}

gboolean
gst_row_error_add_value (GError **error, const char *text, gssize size)
{
  GstRowErrorParts *parts = find_parts (error);

  if (parts != NULL)
    g_ptr_array_add (parts->values, g_utf8_make_valid (text, size));
  return FALSE;
}

gboolean
gst_row_error_set_reason (GError **error, GstRowReason reason)
{
  GstRowErrorParts *parts = error != NULL ? gst_row_error_get_parts (*error) : NULL;

  if (parts != NULL)
    parts->reason = reason;
  return FALSE;
}

gboolean
gst_row_error_has_reason (const GError *error, GstRowReason reason)
{
  const GstRowErrorParts *parts = gst_row_error_get_parts (error);

  return parts != NULL && parts->reason == reason;
}
