/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses one XML part of a workbook. Names are given without their prefixes, since
 * writers choose those freely and strict OOXML has other namespaces. */
#pragma once

#include <expat.h>

#include "base/error.h"
#include "formats/xlsx/parts.h"

/* The first member of a part's parser. It starts zeroed, but for the two functions. */
typedef struct _GstRowXml GstRowXml;
struct _GstRowXml {
  gboolean (*start) (
      GstRowXml *self, const char *name, const char **attributes, GError **error);
  gboolean (*end) (GstRowXml *self, const char *name, GError **error); /* optional */
  GString *text; /* set by start(): collects character data until the next end tag */
  guint depth;   /* of the element at hand; the root has 1 */
  gboolean has_ended;
  const char *input; /* the workbook's name */

  /*< private >*/
  char *path; /* quoted */
  GstRowReader *bytes;
  XML_Parser parser;
  gboolean is_paused;
  gboolean is_last;
  guint64 size;
  guint64 max_size;
  gsize unparsed; /* bytes since the last tag or text */
  GError *error;
};

/* For the parts that describe a workbook, whose memory grows with their size. */
#define GST_ROW_XML_MAX_DESCRIPTION ((guint64) 128 << 20)

gboolean gst_row_xml_open (
    GstRowXml *self, GstRowParts *parts, const char *path, GError **error);
void gst_row_xml_clear (GstRowXml *self);

/* Parses until end() pauses, or the part has ended and its checksum is checked. */
gboolean gst_row_xml_parse (GstRowXml *self, GCancellable *cancellable, GError **error);
void gst_row_xml_pause (GstRowXml *self);

/* Opens, parses and clears. Refuses more than @max_size bytes, unless that is 0. */
gboolean gst_row_xml_read (GstRowXml *self, GstRowParts *parts, const char *path,
    guint64 max_size, GCancellable *cancellable, GError **error);

/* Sets an error that says the workbook is damaged. Returns FALSE. */
gboolean gst_row_xml_fail (const GstRowXml *self, const char *cause, GError **error);

/* The value of an attribute, or NULL. */
const char *gst_row_xml_find (const char **attributes, const char *name);

/* Whether an attribute is there and true. */
gboolean gst_row_xml_is_set (const char **attributes, const char *name);

/* Reads digits, and nothing else. @text may be NULL. */
gboolean gst_row_xml_parse_index (const char *text, guint *index);
