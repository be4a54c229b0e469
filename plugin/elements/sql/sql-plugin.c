/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/elements.h"
#include "elements/sql/sql-options.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  gboolean registered = TRUE;

  registered &= GST_ELEMENT_REGISTER (sqlconcat, plugin);
  registered &= GST_ELEMENT_REGISTER (sqljoin, plugin);
  registered &= GST_ELEMENT_REGISTER (sqlregistry, plugin);
  registered &= GST_ELEMENT_REGISTER (sqlselect, plugin);
  registered &= GST_ELEMENT_REGISTER (sqlsink, plugin);
  registered &= GST_ELEMENT_REGISTER (sqlsrc, plugin);
  return registered;
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, rowjoinsql,
    "Reads and writes the rows of PostgreSQL, DuckDB, SQLite and ClickHouse", plugin_init,
    VERSION, "LGPL", PACKAGE, GST_ROW_ORIGIN)
