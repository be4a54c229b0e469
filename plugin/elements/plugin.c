/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The entry point of the rowjoin plugin. */
#include <gst/row/row.h>

#include "elements/autoplug.h"
#include "elements/elements.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  gboolean registered = TRUE;

#define REGISTER(name) registered &= GST_ELEMENT_REGISTER (name, plugin);
  GST_ROW_FOR_EACH_ELEMENT (REGISTER)

  /* Applications call functions on these two, so their types are defined in libgstrow. */
  registered &=
      gst_element_register (plugin, "rowsink", GST_RANK_NONE, GST_TYPE_ROW_SINK);
  registered &= gst_element_register (plugin, "rowsrc", GST_RANK_NONE, GST_TYPE_ROW_SRC);
  return registered && gst_row_autoplug_register (plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, rowjoin,
    "Joins, sorts and converts rows without loading them", plugin_init, VERSION, "LGPL",
    PACKAGE, GST_ROW_ORIGIN)
