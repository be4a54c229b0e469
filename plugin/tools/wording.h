/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rewrites the elements' messages so that they name flags, not properties and elements.
 */
#pragma once

#include "tools/request.h"

/* @element is the name of the one that posted @error, or NULL. */
void wording_rewrite (const Request *request, GError *error, const char *element);
