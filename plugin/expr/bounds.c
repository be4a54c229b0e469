#include "expr/bounds.h"
gboolean
gst_row_condition_find_bounds (const GstRowCondition *self, GstRowBounds *bounds)
{
  return FALSE;
}
