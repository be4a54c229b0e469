/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks the inputs and outputs that a request names, before any is opened. */
#pragma once

#include "tools/request.h"

gboolean locations_check (const Request *request, GError **error);
