/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shares a step's --where, --select and --limit between its join and the rowselect that
 * follows it. */
#pragma once

#include "expr/lexer.h"
#include "tools/node.h"

gboolean where_share (Node *join, Node *filter, GError **error);

/* Has the join give the columns of @list, and the filter only test. */
gboolean where_select_in_join (
    Node *join, Node *filter, const char *list, GError **error);

/* Whether "left." or "right." starts at @token. */
gboolean where_token_is_side (const GstRowToken *token);
