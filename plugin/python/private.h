/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rules that the Python package needs before or after it runs a pipeline. They have a
 * typelib of their own, GstRowPrivate, which any release may change. */
#pragma once

#include <gst/gst.h>
#include <gst/row/schema.h>

/**
 * GstRowPrivateWording:
 * @is_setting: whether @name is a property's rather than a term's
 * @name: what to word
 * @text: (nullable): the setting's value, or the term's words in a launch line
 * @data: (closure): user data
 *
 * Returns: (transfer full) (nullable): Python's words, if it has any
 */
typedef char *(*GstRowPrivateWording) (
    gboolean is_setting, const char *name, const char *text, gpointer data);

char *gst_row_private_word_message (
    GstMessage *message, GstRowPrivateWording wording, gpointer data);
gboolean gst_row_private_misses_table (GstMessage *message);
gboolean gst_row_private_has_committed (GstElement *sink);
gboolean gst_row_private_is_denied (GstMessage *message);

GVariant *gst_row_private_list_inputs (GstElement *pipeline);
void gst_row_private_set_made_from (GstElement *source, GVariant *inputs);

const char *const *gst_row_private_list_sql_properties (const char *factory);
const char *gst_row_private_find_sql_obstacle (GstElement *operation);

const char **gst_row_private_list_nicks (GType type);

gboolean gst_row_private_may_be_title (GstRowSchema *schema);
const char *gst_row_private_get_native_type (GstRowSchema *schema, guint column);
guint gst_row_private_get_traits (GstRowSchema *schema, guint column);
void gst_row_private_set_stored_columns (GstElement *element, GVariant *stored);
void gst_row_private_use_rows_file (GstElement *element);
GstRowSchema *gst_row_private_get_written_columns (GstElement *element);
int gst_row_private_find_column (const char *const *names, const char *name);

GVariant *gst_row_private_trace_join (
    const GstStructure *properties, GVariant *inputs, guint by_names, GError **error);
GVariant *gst_row_private_trace_concat (
    const GstStructure *properties, GVariant *inputs, GError **error);

char *gst_row_private_cut_suffixes (const char *name);
const char *gst_row_private_find_format (const char *location);
char *gst_row_private_find_file (const char *location);
gboolean gst_row_private_names_descriptor (const char *location);
