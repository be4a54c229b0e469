/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a part that is a long list of items: a sheet's rows, or the shared strings.
 *
 * The part is cut into pieces where an item seems to end, and the pool scans them. A
 * scanner knows only the plain XML that most programs write, and reports no error. A
 * piece that it declines, or that does not start between two items, goes through expat.
 */
#pragma once

#include "formats/xlsx/xml-part.h"

typedef struct {
  GstRowBlock *items; /* an array of the scanner's own structs */
  GstRowBlock *text;
} GstRowXmlItems;

typedef struct {
  const char *end_tag; /* of an item */
  /* On any thread. The bytes from @at are valid UTF-8, and a NUL and padding follow at
   * @end. @scratch has room for them all. Returns FALSE to decline. */
  gboolean (*scan) (const char *at, const char *end, gconstpointer data, GString *scratch,
      GstRowXmlItems *out);
  /* In order. May swap the blocks for others. Returns FALSE to decline. */
  gboolean (*take) (GstRowXml *xml, GstRowXmlItems *scanned);
} GstRowXmlScanner;

typedef struct _GstRowXmlPieces GstRowXmlPieces;

/* @xml is open. It and @data, which is for scan(), must outlive the result. */
GstRowXmlPieces *gst_row_xml_pieces_new (
    GstRowXml *xml, const GstRowXmlScanner *scanner, gconstpointer data);
void gst_row_xml_pieces_free (GstRowXmlPieces *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowXmlPieces, gst_row_xml_pieces_free)

/* Gives one piece to take() or to expat. Not to be called after an error or the end. */
gboolean gst_row_xml_pieces_step (
    GstRowXmlPieces *self, GCancellable *cancellable, GError **error);
