/* Questions about a formula's tree. */
#ifndef FLY_TERMS_H
#define FLY_TERMS_H

#include "core/base/error.h"
#include "firefly/formula.h"

/* The first block that leaves `node` varying over one domain, or NULL if it does not vary over it. */
const fly_formula *fly_formula_varying(const fly_formula *node, unsigned domain);

/* Fails unless the formula is one number. */
fly_result fly_formula_check_reduced(const fly_formula *root, fly_error *error);

/* In nodes. */
size_t fly_formula_size(const fly_formula *node);

/* Whether any term from `first` to `last` occurs in it. */
bool fly_formula_uses(const fly_formula *node, fly_term first, fly_term last);

void fly_suggest_terms(fly_suggestion *suggestion, fly_term_kind kind);

/* Adds the column to an error that is already set. */
fly_result fly_error_at(fly_error *error, int column);

#endif
