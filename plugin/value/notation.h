/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How numbers, dates and times are written: what the user says, and what a column shows.
 */
#pragma once

#include <string.h>

#include "value/evidence.h"

/* What 03/04/2025 means. AUTO follows the column: see GstRowConvention. */
typedef enum {
  GST_ROW_DATE_ORDER_AUTO,
  GST_ROW_DATE_ORDER_DMY,
  GST_ROW_DATE_ORDER_MDY,
} GstRowDateOrder;

/* What 1,234 means. AUTO follows the column: see GstRowConvention. */
typedef enum {
  GST_ROW_DECIMAL_MARK_AUTO,
  GST_ROW_DECIMAL_MARK_POINT,
  GST_ROW_DECIMAL_MARK_COMMA,
} GstRowDecimalMark;

/* The properties date-order, decimal-mark and time-zone. */
typedef struct {
  GstRowDateOrder date_order;
  GstRowDecimalMark decimal_mark;
  char *zone_name; /* until gst_row_notation_find_zone() has set @zone */
  GTimeZone *zone; /* of times that name none, or NULL; never freed */
} GstRowNotation;

/* @base, with whatever @over sets. */
static inline GstRowNotation
gst_row_notation_overlay (GstRowNotation base, GstRowNotation over)
{
  if (over.date_order != GST_ROW_DATE_ORDER_AUTO)
    base.date_order = over.date_order;
  if (over.decimal_mark != GST_ROW_DECIMAL_MARK_AUTO)
    base.decimal_mark = over.decimal_mark;
  if (over.zone_name != NULL || over.zone != NULL) {
    base.zone_name = over.zone_name;
    base.zone = over.zone;
  }
  return base;
}

/* The kinds of timestamp that a column has had. */
typedef enum {
  GST_ROW_TIME_FORM_ZONELESS = 1 << 0,
  GST_ROW_TIME_FORM_ZONED = 1 << 1,
  GST_ROW_TIME_FORM_DATE_ALONE = 1 << 2,
  GST_ROW_TIME_FORM_TIME_OF_DAY = 1 << 3,
} GstRowTimeForm;

/* How a column is written, as far as the cells that were read have shown under AUTO. It
 * starts as zeros, and has no padding. An ambiguous cell is read by it, or is an error
 * while it is open. A cell that contradicts it is an error. */
typedef struct {
  guint8 date_order;      /* a GstRowDateOrder */
  guint8 decimal_mark;    /* a GstRowDecimalMark */
  guint8 is_mark_assumed; /* only cells like 1.234 speak for it */
  /* An ambiguous cell was refused. So are all later ones, since equal cells must be read
   * alike. */
  guint8 has_refused;
  guint8 has_guessed; /* an ambiguous cell was read without the evidence */
  guint8 time_forms;  /* GstRowTimeForm */

  /* It is a copy for reading cells out of their order, whose values count only if it has
   * learned nothing. Being the first to need the evidence counts as learning. */
  guint8 is_tentative;

  /* From gst_row_column_inform(). */
  guint8 doubts_point;      /* 1.234 is as ambiguous as 1,234 */
  GstRowEvidence *evidence; /* if it has a verdict, that is for ambiguous cells */
} GstRowConvention;

/* Whether @a and @b have learned the same. */
static inline gboolean
gst_row_conventions_agree (const GstRowConvention *a, const GstRowConvention *b)
{
  return memcmp (a, b, G_STRUCT_OFFSET (GstRowConvention, is_tentative)) == 0;
}

/* The verdict of the evidence, for reading an ambiguous cell. */
static inline guint
gst_row_convention_consult (GstRowConvention *self, GstRowAspect aspect)
{
  if (!self->is_tentative || self->evidence == NULL ||
      gst_row_evidence_is_consulted (self->evidence, aspect))
    return gst_row_evidence_consult (self->evidence, aspect);
  self->is_tentative = FALSE;
  return GST_ROW_VERDICT_PENDING;
}
