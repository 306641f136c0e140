/* Seeded random trees for property tests. */
#ifndef RANDOM_FORMULA_H
#define RANDOM_FORMULA_H

#include "fixtures.h"

typedef struct formula_pool {
    uint64_t random;
    const fly_term *leaves, *branches;
    int leaf_count, branch_count;
    size_t used;
    fly_formula nodes[512];
} formula_pool;

static inline fly_formula *new_node(formula_pool *pool, fly_term term, const fly_formula *operand)
{
    fly_formula *node = &pool->nodes[pool->used++];
    *node = (fly_formula){.term = term, .operands = {operand}, .parameter = "gamma"};
    node->number = term == FLY_TERM_NUMBER ? 3 * fly_random_unit(&pool->random) : 0;
    return node;
}

static inline fly_formula *random_tree(formula_pool *pool, int depth)
{
    bool is_leaf = depth == 0 || fly_random_below(&pool->random, 6) == 0;
    fly_term term = is_leaf ? pool->leaves[fly_random_below(&pool->random, pool->leaf_count)]
                            : pool->branches[fly_random_below(&pool->random, pool->branch_count)];
    fly_formula *node = new_node(pool, term, NULL);
    for (int i = 0; i < fly_term_describe(term)->operand_count; i++) {
        node->operands[i] = random_tree(pool, depth - 1);
    }
    return node;
}

/* Reduced to one number, in either order. */
static inline const fly_formula *random_formula(formula_pool *pool, int depth)
{
    pool->used = 0;
    fly_term path = (fly_term)(FLY_TERM_PATH_AVG + fly_random_below(&pool->random, 3));
    fly_term image = (fly_term)(FLY_TERM_IMAGE_AVG + fly_random_below(&pool->random, 3));
    bool path_first = fly_random_below(&pool->random, 2);
    return new_node(pool, path_first ? image : path,
                    new_node(pool, path_first ? path : image, random_tree(pool, depth)));
}

#endif
