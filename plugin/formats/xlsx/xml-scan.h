/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps of the scanners of xml-pieces.h. Each moves *@at past what it reads, and
 * returns FALSE at anything that is not plain XML. The bytes end in a NUL and padding. */
#pragma once

#include <glib.h>
#include <string.h>

static inline gboolean
gst_row_xml_skip (const char **at, const char *literal)
{
  if (memcmp (*at, literal, strlen (literal)) != 0)
    return FALSE;
  *at += strlen (literal);
  return TRUE;
}

static inline void
gst_row_xml_skip_space (const char **at)
{
  while (**at == ' ' || **at == '\n' || **at == '\r' || **at == '\t')
    ++*at;
}

/* One to nine digits. */
static inline gboolean
gst_row_xml_scan_index (const char **at, guint *index)
{
  const char *start = *at, *end = start;
  guint value = 0;

  for (; *end >= '0' && *end <= '9'; end++)
    value = 10 * value + (*end - '0');
  *index = value;
  *at = end;
  return end > start && end - start <= 9;
}

/* An attribute that does not matter, with the space before it. */
gboolean gst_row_xml_skip_attribute (const char **at);

/* Makes @out, which has room, the character data up to the next tag. */
gboolean gst_row_xml_scan_text (const char **at, GString *out);

/* The same for a whole <t> element, whose escapes such as _x000D_ are replaced. */
gboolean gst_row_xml_scan_string (const char **at, GString *out);
