/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses one XML part of a workbook. Names are given without their prefixes, since
 * writers choose those freely and strict OOXML has other namespaces. Of an
 * mc:AlternateContent only the first branch is given, as if it stood in its place. */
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
  gboolean has_other_encoding; /* than UTF-8 */
  guint nesting;               /* the depth with the elements that are not given */
  guint skipped_nesting;       /* of the branch that is being left out, or 0 */
  guint64 alternates, taken;   /* a bit for each nesting */
  guint64 wrappers;            /* the same, for the alternates and their branches */
  guint64 item_end;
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

/* Parses the next bytes of the part. */
gboolean gst_row_xml_feed (
    GstRowXml *self, const char *bytes, gsize size, gboolean is_last, GError **error);

/* For end(): the element is an item of a list, such as a row. */
void gst_row_xml_end_item (GstRowXml *self);

/* Whether the bytes so far are UTF-8 and end with an item, so that whole items may be
 * left out of what is fed next. */
gboolean gst_row_xml_is_between_items (const GstRowXml *self);

/* Opens, parses and clears. Refuses more than @max_size bytes, unless that is 0. */
gboolean gst_row_xml_read (GstRowXml *self, GstRowParts *parts, const char *path,
    guint64 max_size, GCancellable *cancellable, GError **error);

/* The same without a limit, but it parses only if the bytes hold one of the short @words.
 * Looking for them is several times faster. */
gboolean gst_row_xml_read_if_has (GstRowXml *self, GstRowParts *parts, const char *path,
    const char *const *words, GCancellable *cancellable, GError **error);

/* Sets an error that says the workbook is damaged. Returns FALSE. */
gboolean gst_row_xml_fail (const GstRowXml *self, const char *cause, GError **error);

/* The value of an attribute, or NULL. */
const char *gst_row_xml_find (const char **attributes, const char *name);

/* Whether an attribute is there and true. */
gboolean gst_row_xml_is_set (const char **attributes, const char *name);

/* Reads digits, and nothing else. @text may be NULL. */
gboolean gst_row_xml_parse_index (const char *text, guint *index);
