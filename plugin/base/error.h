/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Errors and warnings that carry their parts, so that no code has to search or rewrite
 * their text.
 *
 * A format string has the place and the cause on its first line and the advice on the
 * next, with the marks of base/sentence.h. Users' text goes through gst_row_quote(). The
 * GError's message is always the wording for launch lines and applications. */
#pragma once

#include <gst/row/error.h>

#include "base/quote.h"
#include "base/sentence.h"

/* Finer causes than the GstRowError codes, for callers that handle one specially. */
typedef enum {
  GST_ROW_REASON_OTHER,
  GST_ROW_REASON_NOT_A_VALUE,     /* no decimal-mark or date-order makes the cell valid */
  GST_ROW_REASON_TWO_CONVENTIONS, /* the cell contradicts an earlier one of its column */
  GST_ROW_REASON_NO_SUCH_TABLE,
  GST_ROW_REASON_SERVER_VALUE, /* a server could not convert or hold a value */
  GST_ROW_REASON_DENIED,       /* a database does not let this user do it */
  GST_ROW_REASON_SERVER_JOIN,  /* a server failed on a join, perhaps for lack of memory */
} GstRowReason;

/* Where a row is in its input. */
typedef struct {
  const char *input;     /* NULL if unknown */
  guint64 number;        /* 0 if unknown */
  gboolean counts_lines; /* rather than rows */
} GstRowPlace;

typedef struct {
  GArray *cause;  /* with the place before it */
  GArray *advice; /* may be empty */
  GstRowReason reason;
  guint64 number; /* of the line or row; 0 if unknown */
  gboolean counts_lines;
  char *column;
  GPtrArray *values; /* the cells' texts, and then NULL */
  guint serial;      /* which its copies share */
} GstRowErrorParts;

/* NULL for an error of another domain. */
GstRowErrorParts *gst_row_error_get_parts (const GError *error);

/* Whether both stem from one failure, even if one has been reworded since. Errors of
 * other domains are told apart only by their codes. */
gboolean gst_row_error_is_same (const GError *one, const GError *other);

/* The first input that the cause names, or NULL. */
const char *gst_row_error_get_input (const GError *error);

/* The properties that the advice names. Free the list with g_strfreev(). */
GStrv gst_row_error_list_settings (const GError *error);

/* The message with its settings spelled by @wording. The advice is left out if it needs a
 * setting that @wording cannot spell. */
char *gst_row_error_word (const GError *error, GstRowWording wording, gpointer data);

G_GNUC_PRINTF (2, 0)
GError *gst_row_error_new_valist (
    GstRowError code, const char *format, va_list arguments);

G_GNUC_PRINTF (3, 4)
void gst_row_error_set (GError **error, GstRowError code, const char *format, ...);

/* These set @error to GST_ROW_ERROR_<code>. The second evaluates to FALSE. */
#define gst_row_set_error(error, code, ...) \
  gst_row_error_set (error, GST_ROW_ERROR_##code, __VA_ARGS__)
#define gst_row_fail(error, code, ...) \
  (gst_row_set_error (error, code, __VA_ARGS__), FALSE)

/* Sets an IO error, "@doing @name: <what errno says>". Returns FALSE. */
gboolean gst_row_fail_errno (GError **error, const char *doing, const char *name);

/* Sets the cancellation that ends a stopped pipeline's work. Returns FALSE. */
gboolean gst_row_fail_stopped (GError **error);

/* These add to an error that is set, and do nothing if @error is NULL or the error is of
 * another domain. All return FALSE. */

/* Adds text before, or after, the cause. */
G_GNUC_PRINTF (2, 3)
gboolean gst_row_error_prepend (GError **error, const char *format, ...);
G_GNUC_PRINTF (2, 3)
gboolean gst_row_error_append (GError **error, const char *format, ...);

/* Replaces the advice. @advice may have the marks of base/sentence.h; NULL removes it. */
gboolean gst_row_error_advise (GError **error, const char *advice);

/* Puts @marked in place of the term @name, if the advice has it. */
gboolean gst_row_error_replace_term (
    GError **error, const char *name, const char *marked);

/* Replaces the advice if the errno @cause comes from a limit on the process. */
gboolean gst_row_error_advise_on_ulimit (GError **error, int cause);

/* Puts "a.csv, line 11" and then @separator before the cause. */
gboolean gst_row_error_locate (GError **error, GstRowPlace place, const char *separator);

/* Puts "column "id": " before the cause. */
gboolean gst_row_error_name_column (GError **error, const char *column);

gboolean gst_row_error_add_value (GError **error, const char *text, gssize size);
gboolean gst_row_error_set_reason (GError **error, GstRowReason reason);

gboolean gst_row_error_has_reason (const GError *error, GstRowReason reason);

/* While this is set, the errors that the calling thread makes have only their code and
 * reason. That is much faster, for those that are only counted. */
void gst_row_error_omit_words (gboolean omits);
