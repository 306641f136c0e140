/** The goals that the page offers, each with a line for a newcomer. `collage` and `product` need the studio's renderer,
 * and three.js would show only a part of them. */
export const GOALS: Record<string, Record<string, string>> = {
  Shape: {
    reveal: "Shows the most shape, in true colours.",
    soft: "An overcast sky, with gentle shadows.",
    detail: "Gives every part local contrast.",
    raking: "A low light, for coins and inscriptions.",
    even: "Keeps all parts near one brightness.",
    balanced: "A steady exposure, with strong shadows.",
  },
  Mood: {
    dramatic: "A hard, warm key against a cool fill.",
    "still-life": "From above, across the main folds.",
    rim: "Draws the outline from behind.",
    calm: "Bright and level, with little shadow.",
    threatening: "From below, with a strong back light.",
    firefly: "A light that flies close. Best moving.",
  },
  Portrait: {
    rembrandt: "A triangle of light on one cheek.",
    loop: "A small shadow beside the nose.",
    butterfly: "From high in front of the face.",
    split: "Half of the face lit, half in shadow.",
  },
  Classic: {
    "three-point": "Key, fill and back, in fixed places.",
    lightkit: "VTK's five lights, without shadows.",
    headlight: "One light at the camera.",
    entropy: "One light, for the widest range of tones.",
    perceptual: "Weighs edges, gradients and exposure.",
    wambecke: "One light that grazes the far sides.",
  },
};
