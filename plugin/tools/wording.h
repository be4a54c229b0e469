/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The elements' errors and warnings in the command's words: flags, not properties. */
#pragma once

#include "tools/node.h"

/* A new error. @node is that of the element that posted @error, or NULL. */
GError *wording_reword (const Request *request, const GError *error, const Node *node);
