/* The vocabulary of the formula language. */
#include "core/energy/terms.h"
#include "core/base/help.h"

enum { PATH = FLY_OVER_PATH, IMAGE = FLY_OVER_IMAGE, BOTH = PATH | IMAGE };

#define BLOCK(name, domain, help)                                                                                      \
    {                                                                                                                  \
        name, FLY_BUILDING_BLOCK, 0, domain, FLY_HELP(help)                                                            \
    }

static const fly_term_info terms[FLY_TERM_COUNT] = {
    [FLY_TERM_NUMBER] = {"", FLY_LEAF, 0, 0, "a number"},
    [FLY_TERM_PARAMETER] = {"", FLY_LEAF, 0, 0, "a name whose value the goal sets"},

    [FLY_TERM_ADD] = {"+", FLY_OPERATOR, 2, 0, "sum"},
    [FLY_TERM_SUBTRACT] = {"-", FLY_OPERATOR, 2, 0, "difference"},
    [FLY_TERM_MULTIPLY] = {"*", FLY_OPERATOR, 2, 0, "product"},
    [FLY_TERM_DIVIDE] = {"/", FLY_OPERATOR, 2, 0, "quotient"},
    [FLY_TERM_POWER] = {"^", FLY_OPERATOR, 2, 0, "power"},
    [FLY_TERM_NEGATE] = {"-", FLY_OPERATOR, 1, 0, "negation"},

    [FLY_TERM_ABS] = {"abs", FLY_FUNCTION, 1, 0, "absolute value"},
    [FLY_TERM_SQRT] = {"sqrt", FLY_FUNCTION, 1, 0, "square root; 0 below 0"},
    [FLY_TERM_EXP] = {"exp", FLY_FUNCTION, 1, 0, "e to this power"},
    [FLY_TERM_LOG] = {"log", FLY_FUNCTION, 1, 0, "natural logarithm; about -85 at 0 and below"},
    [FLY_TERM_MIN] = {"min", FLY_FUNCTION, 2, 0, "the lesser of two"},
    [FLY_TERM_MAX] = {"max", FLY_FUNCTION, 2, 0, "the greater of two"},
    [FLY_TERM_CLAMP] = {"clamp", FLY_FUNCTION, 3, 0, "clamp(x, low, high)"},
    [FLY_TERM_RAMP] = {"ramp", FLY_FUNCTION, 3, 0, "ramp(x, a, b) goes smoothly from 0 at a to 1 at b"},

    [FLY_TERM_PATH_AVG] = {"avg_P", FLY_REDUCTION, 1, PATH, "mean over the path"},
    [FLY_TERM_PATH_MIN] = {"min_P", FLY_REDUCTION, 1, PATH, "least over the path"},
    [FLY_TERM_PATH_MAX] = {"max_P", FLY_REDUCTION, 1, PATH, "greatest over the path"},
    [FLY_TERM_IMAGE_AVG] = {"avg_I", FLY_REDUCTION, 1, IMAGE, "mean over the subject's tiles, weighted by area"},
    [FLY_TERM_IMAGE_MIN] = {"min_I", FLY_REDUCTION, 1, IMAGE, "least over the tiles"},
    [FLY_TERM_IMAGE_MAX] = {"max_I", FLY_REDUCTION, 1, IMAGE, "greatest over the tiles"},

    [FLY_TERM_BRIGHTNESS] = BLOCK("brightness", BOTH, "a tile's displayed luminance, 0 to 1"),
    [FLY_TERM_VARIANCE] = BLOCK("variance", BOTH, "variance of brightness within a tile"),
    [FLY_TERM_CONTRAST] = BLOCK("contrast", BOTH, "difference in L* across a change of shape in the tile"),
    [FLY_TERM_LOCAL_CHANGE] = BLOCK("local.change", BOTH, "the L* that local lights add to the patch round a tile"),
    [FLY_TERM_IMAGE_VARIANCE] = BLOCK("image_variance", PATH, "variance of brightness over the subject"),
    [FLY_TERM_ENTROPY] = BLOCK("entropy", PATH, "entropy of the subject's brightness in 30 bins, 0 to 1"),
    [FLY_TERM_INCIDENT_LEVEL] =
        BLOCK("incident.level", PATH, "light on the subject's lit side, over what the meter asks for"),
    [FLY_TERM_COLOR_ERROR] =
        BLOCK("color.error", PATH,
              "how far the worst colour's lit side is from that colour, in CIEDE2000; 0 under figure and film curves"),
    [FLY_TERM_COLOR_DIFFERENCE] =
        BLOCK("color.difference", PATH, "the same with hue and saturation, which reflections change; slower"),
    [FLY_TERM_FALSE_EDGES] =
        BLOCK("edges.false", PATH, "share of neighbours that differ by 10 L* with no change of shape"),
    [FLY_TERM_LOCAL_INVENTED] =
        BLOCK("local.invented", PATH, "mean square of the steps in L* that they add where the surface does not turn"),
    [FLY_TERM_LOCAL_INVERTED] =
        BLOCK("local.inverted", PATH, "mean square of the steps in L* that run against the plain picture's"),
    [FLY_TERM_LOCAL_SPILL] = BLOCK("local.spill", PATH, "mean square of the L* that they add to the scenery"),
    [FLY_TERM_LOCAL_BLOTCHES] =
        BLOCK("local.blotches", PATH, "under them, the share of patches that face one way and differ by 5 L*"),
    [FLY_TERM_OUTLINE_LOST] = BLOCK("outline.lost", PATH, "share of the outline that merges with the background"),
    [FLY_TERM_OUTLINE_BURNT] = BLOCK("outline.burnt", PATH, "share of the outline that is a white line"),
    [FLY_TERM_FRAME_BURNT] = BLOCK("frame.burnt", PATH, "share of all surfaces, in focus or not, that is white"),
    [FLY_TERM_BACKGROUND] = BLOCK("background.brightness", PATH, "its displayed luminance; 1 if it is not known"),
    [FLY_TERM_ILLUMINATION_X] =
        BLOCK("illumination.x", PATH, "unit direction in which the blurred picture brightens: to the right"),
    [FLY_TERM_ILLUMINATION_Y] = BLOCK("illumination.y", PATH, "upwards"),
    [FLY_TERM_ILLUMINATION_BETA] = BLOCK("illumination.beta", PATH, "how far its light sits that way, 0 to 1"),
    [FLY_TERM_ILLUMINATION_ENTROPY] = BLOCK("illumination.entropy", PATH, "its entropy, 0 to 1"),
    [FLY_TERM_ILLUMINATION_CONTRAST] =
        BLOCK("illumination.contrast", PATH, "1 less its darker half's brightness over its brighter half's"),
    [FLY_TERM_SHAPE] = BLOCK("shape", IMAGE, "how much change of shape a tile holds; its mean is 1"),
    [FLY_TERM_ALBEDO] = BLOCK("albedo", IMAGE, "luminance of a tile's own colour, 0 to 1"),
    [FLY_TERM_DEPTH] = BLOCK("depth", IMAGE, "distance behind the subject's centre, in radii, -1 to 1"),
    [FLY_TERM_RELATIVE_DEPTH] =
        BLOCK("depth.relative", IMAGE, "how far behind its surroundings, over all scales; its mean is 0"),
    [FLY_TERM_FORM_X] =
        BLOCK("form.x", IMAGE, "unit normal of the blurred depth, which shows only large forms: to the right"),
    [FLY_TERM_FORM_Y] = BLOCK("form.y", IMAGE, "upwards"),
    [FLY_TERM_FORM_Z] = BLOCK("form.z", IMAGE, "towards the camera"),
    [FLY_TERM_NORMAL_X] = BLOCK("normal.x", IMAGE, "a tile's unit normal: to the right"),
    [FLY_TERM_NORMAL_Y] = BLOCK("normal.y", IMAGE, "upwards"),
    [FLY_TERM_NORMAL_Z] = BLOCK("normal.z", IMAGE, "towards the camera"),
    [FLY_TERM_TENSOR_X] = BLOCK("tensor.x", IMAGE, "main axis of the structure tensor of depth: to the right"),
    [FLY_TERM_TENSOR_Y] = BLOCK("tensor.y", IMAGE, "upwards, never negative"),
    [FLY_TERM_TENSOR_GAP] = BLOCK("tensor.gap", IMAGE, "difference of its eigenvalues"),
    [FLY_TERM_POSITION_X] =
        BLOCK("position.x", IMAGE, "a tile's place, in radii from the subject's centre: to the right"),
    [FLY_TERM_POSITION_Y] = BLOCK("position.y", IMAGE, "upwards"),
    [FLY_TERM_GLOSS] = BLOCK("material.gloss", IMAGE, "how sharp a tile's reflections are, 0 to 1"),
    [FLY_TERM_METAL] = BLOCK("material.metal", IMAGE, "how metallic it is, 0 to 1"),
    [FLY_TERM_GLASS] = BLOCK("material.glass", IMAGE, "how much it lets through, 0 to 1"),
    [FLY_TERM_MIRROR] = BLOCK("material.mirror", IMAGE, "its gloss, times the share of its light that is reflection"),
    [FLY_TERM_ALBEDO_CONTRAST] =
        BLOCK("albedo.contrast", IMAGE, "range of lightness of its own colours, as in print, 0 to 1"),
    [FLY_TERM_EXAMPLE_BRIGHTNESS] =
        BLOCK("example.brightness", IMAGE, "in a matching goal, the example's at the same place in its outline"),
    [FLY_TERM_SPOT_UNDO] = BLOCK("spot.undo", IMAGE, "avg_I(spot.undo * x) is the mean of x without the soft mask"),
    [FLY_TERM_LIGHT_X] = BLOCK("light.x", PATH, "unit direction from subject to key: to the right"),
    [FLY_TERM_LIGHT_Y] = BLOCK("light.y", PATH, "upwards"),
    [FLY_TERM_LIGHT_Z] = BLOCK("light.z", PATH, "towards the camera"),
    [FLY_TERM_ELEVATION] = BLOCK("elevation", PATH, "the key's height above the camera's level, in radians"),
    [FLY_TERM_DISTANCE] = BLOCK("distance", PATH, "from subject to key, in radii"),
    [FLY_TERM_HOST_BLOCK] = BLOCK("", BOTH, "a value for each tile, from the host's callback"),
    [FLY_TERM_LIGHT_WARMTH] = BLOCK("light.warmth", PATH, "the key's colour: -1 blue, 0 white, 1 amber"),
    [FLY_TERM_BACK_STRENGTH] = BLOCK("backs.strength", PATH, "the back lights' intensities together, over the key's"),
    [FLY_TERM_ADDED_SHARE] =
        BLOCK("added.share", PATH, "of all intensity, the share that is added to a panorama; 0 without one"),
    [FLY_TERM_CURVATURE] = BLOCK("curvature", PATH, "curvature times length / 2 pi: 1 for any circle or still light"),
};

const fly_term_info *fly_term_describe(fly_term term)
{
    return (unsigned)term < FLY_TERM_COUNT ? &terms[term] : NULL;
}

const fly_formula *fly_formula_varying(const fly_formula *node, unsigned domain)
{
    const fly_term_info *info = &terms[node->term];
    if (info->domain & domain) {
        return info->kind == FLY_BUILDING_BLOCK ? node : NULL;
    }
    const fly_formula *found = NULL;
    for (int i = 0; !found && i < info->operand_count; i++) {
        found = fly_formula_varying(node->operands[i], domain);
    }
    return found;
}

fly_result fly_formula_check_reduced(const fly_formula *root, fly_error *error)
{
    for (unsigned domain = IMAGE; domain >= PATH; domain--) {
        const fly_formula *block = fly_formula_varying(root, domain);
        if (block) {
            char letter = domain == IMAGE ? 'I' : 'P';
            fly_error_set(error, FLY_ERROR_FORMULA, "%s varies over the %s: put it inside avg_%c, min_%c or max_%c",
                          block->term == FLY_TERM_HOST_BLOCK ? block->parameter : terms[block->term].name,
                          domain == IMAGE ? "image" : "path", letter, letter, letter);
            return fly_error_at(error, block->column);
        }
    }
    return FLY_OK;
}

size_t fly_formula_size(const fly_formula *node)
{
    size_t count = 1;
    for (int i = 0; i < terms[node->term].operand_count; i++) {
        count += fly_formula_size(node->operands[i]);
    }
    return count;
}

bool fly_formula_uses(const fly_formula *node, fly_term first, fly_term last)
{
    bool uses = node->term >= first && node->term <= last;
    for (int i = 0; !uses && i < terms[node->term].operand_count; i++) {
        uses = fly_formula_uses(node->operands[i], first, last);
    }
    return uses;
}

void fly_suggest_terms(fly_suggestion *suggestion, fly_term_kind kind)
{
    for (int term = 0; term < FLY_TERM_COUNT; term++) {
        if (terms[term].kind == kind && *terms[term].name) {
            fly_suggest(suggestion, terms[term].name);
        }
    }
}

fly_result fly_error_at(fly_error *error, int column)
{
    fly_error_prefix(error, "column %d", column);
    if (error) {
        error->column = column;
    }
    return FLY_ERROR_FORMULA;
}
