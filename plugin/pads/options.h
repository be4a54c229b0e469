/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Properties as tables over the members of an options struct, so that elements that share
 * some declare them once. */
#pragma once

#include <gst/gst.h>

typedef struct {
  const char *name; /* NULL ends a table */
  const char *blurb;
  gsize offset;
  /* G_TYPE_STRING, G_TYPE_BOOLEAN, G_TYPE_INT64, G_TYPE_DOUBLE or G_TYPE_ENUM. A number
   * has no range here, since a launch line would only warn about it: check it when the
   * element opens. */
  GType type;
  const char *default_text;
  gint64 default_number;
  GType (*get_enum_type) (void);
  double default_fraction;
} GstRowOption;

#define GST_ROW_OPTION_STRING(name, Options, member, value, blurb) \
  { \
    name, blurb, G_STRUCT_OFFSET (Options, member), G_TYPE_STRING, .default_text = value \
  }
#define GST_ROW_OPTION_BOOLEAN(name, Options, member, value, blurb) \
  { \
    name, blurb, G_STRUCT_OFFSET (Options, member), G_TYPE_BOOLEAN, \
        .default_number = value \
  }
#define GST_ROW_OPTION_INT64(name, Options, member, value, blurb) \
  { \
    name, blurb, G_STRUCT_OFFSET (Options, member), G_TYPE_INT64, \
        .default_number = value \
  }
#define GST_ROW_OPTION_DOUBLE(name, Options, member, value, blurb) \
  { \
    name, blurb, G_STRUCT_OFFSET (Options, member), G_TYPE_DOUBLE, \
        .default_fraction = value \
  }
#define GST_ROW_OPTION_ENUM(name, Options, member, get_type, value, blurb) \
  { \
    name, blurb, G_STRUCT_OFFSET (Options, member), G_TYPE_ENUM, \
        .default_number = value, .get_enum_type = get_type \
  }

/* For G_DEFINE_ENUM_TYPE(). gst-inspect-1.0 shows the description beside the nick. */
#define GST_ROW_ENUM_VALUE(value, nick, description) \
  { \
    value, description, nick \
  }

GParamSpec *gst_row_option_make_pspec (const GstRowOption *self);

/* @options is the struct that the option's table describes. */
void gst_row_option_set (const GstRowOption *self, gpointer options, const GValue *value);
void gst_row_option_get (const GstRowOption *self, gconstpointer options, GValue *value);

/* The first sets all defaults, and the second frees all strings. */
void gst_row_options_init (const GstRowOption *table, gpointer options);
void gst_row_options_clear (const GstRowOption *table, gpointer options);

/* Sets the options that @fields names, and removes those fields. A field may also be a
 * string as in a launch line. */
gboolean gst_row_options_take (
    const GstRowOption *table, gpointer options, GstStructure *fields, GError **error);

/* Registers an enum once, with a value for each row of @table. A row starts with its
 * nick, and one without a nick ends the table. */
GType gst_row_enum_from_table (gsize *type, const char *name, gconstpointer table,
    gsize row_size, gsize description_offset);
