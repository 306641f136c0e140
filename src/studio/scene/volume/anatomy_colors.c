/* The colours of an anatomical atlas, by the words in a label's name. */
#include "studio/scene/model/color.h"
#include "studio/scene/volume/labels.h"

enum { FEWEST_RECOLORED = 8 };

/* The first that matches counts, so a vessel comes before the organ that it is named for. */
static const struct {
    const char *words;
    uint32_t color;
} tissues[] = {
    {"arter(y|ies)|aorta|trunk", 0xD23F38},
    {"veins?|vena", 0x4F78C4},
    {"cartilages?|discs?|trachea", 0xBFD3DA},
    {"spinal.cord|nerves?", 0xEBD45C},
    {"muscles?|gluteus|iliopsoas|psoas|autochthon", 0xB85C55},
    {"bones?|ribs?|vertebrae?|sacrum|hip|pelvis|femur|humerus|scapula|clavicula|clavicle|sternum|skull|mandible|tibia|"
     "fibula|patella|radius|ulna",
     0xE6DCC3},
    {"gall.?bladder", 0x5F9E5A},
    {"liver", 0x9A5540},
    {"spleen", 0x8A5A8C},
    {"kidneys?", 0xA8483F},
    {"adrenal|thyroid", 0xE09A48},
    {"pancreas", 0xE8C170},
    {"stomach|o?esophagus", 0xE2A093},
    {"duodenum", 0xE0A070},
    {"small.(bowel|intestine)|jejunum|ileum", 0xE89A92},
    {"colon|rectum|large.(bowel|intestine)", 0xD2A679},
    {"bladder", 0xDCC46A},
    {"prostate|uterus", 0xB9789E},
    {"lungs?", 0xDDA5B4},
    {"heart|myocardium|atrium|atrial", 0xC04A4A},
    {"brain", 0xDDB3AE},
};

/* Colours that repeat are a program's palette going round, and nobody's choice. */
static bool has_chosen_colors(fly_label_entry *const *labels, size_t count)
{
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    size_t colored = 0;
    for (size_t i = 0; i < count; i++) {
        if (labels[i]->has_color) {
            g_hash_table_add(seen, g_bytes_new(&labels[i]->color, sizeof(fly_vec3)));
            colored++;
        }
    }
    return colored > 0 && (count < FEWEST_RECOLORED || 4 * (size_t)g_hash_table_size(seen) > 3 * colored);
}

void fly_color_anatomy(fly_label_entry *const *labels, size_t count)
{
    if (has_chosen_colors(labels, count)) {
        return;
    }
    g_autofree uint32_t *colors = g_new0(uint32_t, count);
    size_t known = 0, kinds = 0;
    for (size_t t = 0; t < FLY_COUNT(tissues); t++) {
        g_autofree char *pattern = g_strdup_printf("(?<![a-z])(%s)(?![a-z])", tissues[t].words);
        g_autoptr(GRegex) words = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
        const size_t before = known;
        for (size_t i = 0; i < count; i++) {
            if (!colors[i] && labels[i]->name && g_regex_match(words, labels[i]->name, 0, NULL)) {
                colors[i] = tissues[t].color;
                known++;
            }
        }
        kinds += known > before;
    }
    /* A map of vertebrae alone, or of the lungs' lobes, is there to tell them apart. */
    for (size_t i = 0; 2 * known > count && kinds >= 3 && i < count; i++) {
        labels[i]->has_color = labels[i]->shares_color = colors[i] != 0;
        labels[i]->color = fly_color_from_hex(colors[i]);
    }
}
