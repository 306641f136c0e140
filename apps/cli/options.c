#include "cli/options.h"

enum {
    DESIGN = 1 << CLI_LIGHT | 1 << CLI_FLY,
    WINDOW = 1 << CLI_VIEW,
    FIGURE = DESIGN | WINDOW,
    VIEW = FIGURE | 1 << CLI_SCORE,
    MODEL = VIEW | 1 << CLI_INFO,
    PHOTO = VIEW | 1 << CLI_ANALYZE,
    STAGE = 1 << CLI_STAGE,
    FILM = DESIGN | STAGE,
    ALL = MODEL | PHOTO | STAGE | 1 << CLI_GOALS,
};

#define FAR 1e300

const char *const cli_command_names[] = {"light", "fly", "view", "stage", "analyze", "score", "info", "goals", NULL};

const cli_command_info cli_commands[] = {
    [CLI_LIGHT] = {"[MODEL...]", "design a still rig"},
    [CLI_FLY] = {"[MODEL...]", "design a moving light"},
    [CLI_VIEW] = {"[FILE...]", "the interactive viewer"},
    [CLI_STAGE] = {"FILE...", "light a scripted scene with several characters"},
    [CLI_ANALYZE] = {"PHOTO...", "what light is in this picture?"},
    [CLI_SCORE] = {"[MODEL...] --rig RIG", "how well does this rig show the shape?"},
    [CLI_INFO] = {"[MODEL...]", "counts, bounds, object names, clips"},
    [CLI_GOALS] = {"[GOAL]", "the catalogue, with formulas and settings"},
};

#define HEADING(commands, text)                                                                                        \
    {                                                                                                                  \
        NULL, 0, CLI_HEADING, 0, commands, NULL, text, 0, 0                                                            \
    }
#define FLAG(name, letter, field, commands, help)                                                                      \
    {                                                                                                                  \
        name, letter, CLI_FLAG, offsetof(cli_request, field), commands, NULL, help, 0, 0                               \
    }
#define TEXT(name, value, field, commands, placeholder, help)                                                          \
    {                                                                                                                  \
        name, 0, value, offsetof(cli_request, field), commands, placeholder, help, 0, 0                                \
    }
#define NUMBERS(name, value, field, commands, placeholder, low, high, help)                                            \
    {                                                                                                                  \
        name, 0, value, offsetof(cli_request, field), commands, placeholder, help, low, high                           \
    }

const cli_option cli_options[] = {
    HEADING(ALL, "Output"),
    {"output", 'o', CLI_LIST, offsetof(cli_request, outputs), FILM | 1 << CLI_ANALYZE | 1 << CLI_GOALS, "FILE",
     "png, jpg, tif, webp, gif, mp4, json, glb, gltf, hdr or pml; {model}, {variant} and {frame} expand", 0, 0},
    TEXT("for", CLI_TEXT, tool, FILM, "three|blender|unity|godot",
         "the tool that a glTF is for: its units, limits and tone curve (three)"),
    TEXT("report", CLI_TEXT, report, MODEL | PHOTO | STAGE, "FILE|-", "write the results as JSON"),
    TEXT("side-by-side", CLI_TEXT, side_by_side, STAGE, "FILE", "a picture or film beside the level's own lighting"),
    TEXT("plan", CLI_TEXT, plan_view, STAGE, "FILE", "draw the level from above, with a grid, as svg or a picture"),
    TEXT("plot", CLI_TEXT, plot, DESIGN, "FILE", "draw the energy after each iteration, as svg or a picture"),
    NUMBERS("threads", CLI_WHOLE, threads, MODEL | PHOTO | STAGE, "N", 1, FLY_MAX_THREADS,
            "how many to use (one for each core)"),
    FLAG("help", 'h', help, ALL, "show this help"),
    FLAG("version", 0, version, ALL, "show the version"),

    HEADING(VIEW | STAGE, "Goal"),
    TEXT("goal", CLI_TEXT, goal, VIEW, "NAME|FILE",
         "what to aim for (reveal); see firefly goals. all draws a sheet of each"),
    TEXT("energy", CLI_TEXT, energy, VIEW, "FORMULA", "aim for the least of this formula"),
    TEXT("set", CLI_LIST, settings, VIEW | STAGE, "NAME=VALUE",
         "a setting of the goal or rig, or a stage's style or mood"),
    TEXT("rig", CLI_TEXT, rig, VIEW, "FILE", "apply a saved rig instead of searching"),
    TEXT("pin", CLI_LIST, pins, FIGURE, "ROLE=AZ,EL", "fix key, fill or back, in degrees from the camera"),
    TEXT("scene-lights", CLI_TEXT, scene_lights, FIGURE, "keep|off", "count or drop the file's own lights (off)"),
    TEXT("environment", CLI_TEXT, environment, FIGURE, "FILE",
         "turn and expose this hdr or exr panorama, and add what it lacks"),
    NUMBERS("spot", CLI_TRIPLE, spot, VIEW, "X,Y,R", 0, 1e6,
            "attend to this circle, from the top left: in pixels, or all from 0 to 1"),
    NUMBERS("exposure", CLI_NUMBER, exposure, VIEW | STAGE, "STOPS", -10, 10,
            "brighter or darker, for any goal or rig (0)"),
    TEXT("tone", CLI_TEXT, tone, VIEW, "CURVE",
         "faithful (the default), neutral (for textures), figure (for clay), srgb, filmic, display, agx, agx-three, "
         "aces, aces-1 or aces-2"),
    NUMBERS("seed", CLI_WHOLE, seed, FIGURE, "N", 0, 9e15, "of the search (1)"),
    NUMBERS("iterations", CLI_WHOLE, iterations, FIGURE, "N", 0, 1e6, "ensembles to try; 0 keeps the starting rig"),
    FLAG("exact", 0, exact, DESIGN, "search to convergence, with exact rays for every candidate"),
    TEXT("device", CLI_TEXT, device, (VIEW & ~WINDOW) | STAGE, "cpu|gpu", "where to score candidates and draw (cpu)"),

    HEADING(PHOTO, "Example"),
    TEXT("match", CLI_TEXT, match, VIEW, "PHOTO", "aim for the light in this picture"),
    TEXT("method", CLI_TEXT, method, PHOTO, "fit|paper", "how to read and match it (fit)"),
    NUMBERS("blend", CLI_NUMBER, blend, VIEW, "W", 0, 1,
            "from the file's own lighting (0) to the example's (1); 0.5 if it has lights"),
    TEXT("photo-mask", CLI_TEXT, photo_mask, PHOTO, "FILE",
         "a picture that is white, or opaque, on the photo's subject"),
    TEXT("photo-box", CLI_TEXT, photo_box, PHOTO, "X,Y,W,H",
         "where the subject is: in pixels from the top left, or all from 0 to 1"),

    HEADING(MODEL, "Model"),
    TEXT("up", CLI_TEXT, up, MODEL, "AXIS", "the file's up, such as +Z or -Y"),
    TEXT("units", CLI_LIST, units, FIGURE, "[FILE=]UNIT",
         "of files that state none, such as mm; a file's name, or a length such as 0.25mm, overrules what is stated"),
    FLAG("clay", 0, clay, VIEW, "matte white on everything"),
    FLAG("keep-all", 0, keep_all, MODEL, "count strays, backdrops, hidden meshes and solvent as the subject too"),
    TEXT("focus", CLI_LIST, focus, MODEL, "NAME", "frame and light this object, chain, residue or ligand"),
    NUMBERS("within", CLI_NUMBER, within, VIEW, "D", 0, 1e30, "light all within this distance of the focus too"),
    TEXT("hide", CLI_LIST, hide, MODEL, "NAME", "leave this out"),
    TEXT("color", CLI_LIST, colors, VIEW, "[NAME=]COLOR",
         "a name, #rrggbb or R,G,B from 0 to 1; or by element, plddt, b-factor, rainbow, secondary, charge, radius, "
         "height or a field"),
    FLAG("legend", 0, legend, FIGURE, "draw the key to colours that stand for values"),
    TEXT("representation", CLI_LIST, representations, MODEL, "[NAME=]STYLE",
         "spheres, ball-and-stick, sticks, cartoon or surface"),
    TEXT("variant", CLI_LIST, variants, MODEL, "NAME",
         "a glTF's set of materials, as info lists them; or all. Each is lit in turn"),
    TEXT("assembly", CLI_TEXT, assembly, MODEL, "NAME", "build a biological assembly, such as 1"),
    TEXT("molecule", CLI_TEXT, molecule, MODEL, "NAME", "one of the molecules in a file, by name or number"),
    TEXT("iso", CLI_LIST, levels, MODEL, "[FILE=]LEVEL",
         "a volume's surface: a number, 1.5sigma, skin, muscle or bone (automatic)"),
    TEXT("label", CLI_LIST, labels, MODEL, "NAME", "draw only this of a label map: a name, a number, 10-20 or rib_*"),
    FLAG("together", 0, together, MODEL, "all the files in one picture; a file's name selects its parts"),
    TEXT("opacity", CLI_LIST, opacities, VIEW, "[NAME=]A", "from 0 to 1; what is seen through it is lit"),
    TEXT("clip", CLI_TEXT, cut, VIEW, "[NAME=][-]PLANE[:OFFSET]", "cut at sagittal, coronal, axial, x, y or z"),
    TEXT("texture-base-color", CLI_TEXT, base_color_texture, VIEW, "FILE", "a loose colour map"),
    TEXT("texture-normal", CLI_TEXT, normal_texture, VIEW, "FILE", "a loose normal map"),
    TEXT("animation", CLI_TEXT, animation, MODEL, "NAME",
         "pose with this clip; a film plays it, while the lights adapt"),
    NUMBERS("animation-time", CLI_NUMBER, animation_time, MODEL, "S", 0, 1e6, "hold the clip at this moment"),

    HEADING(VIEW | STAGE, "View (in the file's coordinates)"),
    NUMBERS("resolution", CLI_SIZE, resolution, VIEW | STAGE, "W,H", 1, FLY_MAX_PICTURE_SIDE,
            "in pixels (light 1280,960; fly 960,720; stage 640,360; score 512,512)"),
    TEXT("view", CLI_LIST, views, VIEW, "NAME",
         "front, back, left, right, top, bottom, anterior, posterior, superior or inferior; a list, or all, makes a "
         "plate"),
    FLAG("same-scale", 0, same_scale, FIGURE, "one scale whatever the view, and for all the models"),
    NUMBERS("camera-position", CLI_TRIPLE, camera_position, VIEW, "X,Y,Z", -FAR, FAR, "where the camera is"),
    NUMBERS("camera-focal-point", CLI_TRIPLE, camera_focal_point, VIEW, "X,Y,Z", -FAR, FAR, "what it looks at"),
    NUMBERS("camera-direction", CLI_TRIPLE, camera_direction, VIEW, "X,Y,Z", -1e18, 1e18, "which way it looks"),
    NUMBERS("camera-view-up", CLI_TRIPLE, camera_view_up, VIEW, "X,Y,Z", -1e18, 1e18, "which way is up in the picture"),
    NUMBERS("camera-view-angle", CLI_NUMBER, camera_view_angle, VIEW, "DEGREES", 0.01, 170, "from top to bottom (30)"),
    NUMBERS("camera-azimuth-angle", CLI_NUMBER, camera_azimuth, VIEW, "DEGREES", -3600, 3600,
            "turn the camera to the right"),
    NUMBERS("camera-elevation-angle", CLI_NUMBER, camera_elevation, VIEW, "DEGREES", -3600, 3600,
            "turn the camera upwards"),
    NUMBERS("camera-roll-angle", CLI_NUMBER, camera_roll, VIEW, "DEGREES", -3600, 3600,
            "turn the picture anticlockwise"),
    NUMBERS("camera-zoom-factor", CLI_NUMBER, camera_zoom, VIEW, "F", 0.01, 1000, "magnify"),
    NUMBERS("camera-index", CLI_WHOLE, camera_index, VIEW, "N", -1, 1e6,
            "one of the file's cameras, from 0; -1 for none"),
    FLAG("camera-orthographic", 0, camera_orthographic, VIEW, "no perspective"),

    HEADING(VIEW | STAGE, "Picture and film"),
    TEXT("background-color", CLI_TEXT, background_color, VIEW | STAGE, "COLOR",
         "behind the model (default: near-black, or white behind a dark outline)"),
    FLAG("no-background", 0, no_background, FIGURE, "transparent instead"),
    TEXT("floor", CLI_TEXT, floor, FIGURE, "shadow|none",
         "a soft shadow under the subject, in alpha too (as the goal says)"),
    FLAG("outline", 0, outline, FIGURE, "draw a line wherever one surface passes in front of another"),
    FLAG("depth-cue", 0, depth_cue, FIGURE, "fade what is far into the background"),
    FLAG("scale-bar", 0, scale_bar, FIGURE, "draw a bar in true units; the view is then orthographic"),
    NUMBERS("dpi", CLI_NUMBER, dpi, FIGURE, "N", 1, 60000,
            "for print; also makes a PNG 16-bit, and a plate 180 mm wide"),
    NUMBERS("bit-depth", CLI_WHOLE, bit_depth, FIGURE, "8|16", 8, 16, "of PNG (8) and TIFF (16)"),
    NUMBERS("duration", CLI_NUMBER, duration, FILM, "S", 0.01, 86400, "of one loop (6), or of a stage (its own)"),
    NUMBERS("frame-rate", CLI_NUMBER, frame_rate, FILM, "N", 0.01, 1000, "frames a second (30; stage 24)"),
    NUMBERS("frames", CLI_WHOLE, frames, FILM, "N", 1, 1e6, "in exactly one loop"),
    FLAG("orbit", 0, orbit, DESIGN, "take the camera once round in each loop, while the lights adapt"),
    NUMBERS("rock", CLI_NUMBER, rock, DESIGN, "DEGREES", 0, 360, "or swing it to and fro, this far from end to end"),
    NUMBERS("tail", CLI_WHOLE, tail, DESIGN, "N", 0, 1e6, "frames of tail behind the light; 0 hides its marker too"),
    FLAG("path-map", 0, path_map, DESIGN, "show the light's path on a map in the corner"),
};

const size_t cli_option_count = G_N_ELEMENTS(cli_options);
