// Places in the sample photo, as shares of its width and height.

/** The face, the badge and a sleeve. */
export const PERSON = [
  [0.44, 0.24],
  [0.33, 0.75],
  [0.2, 0.62],
];

/** The flag's stars, the wall and the model shuttle. */
export const BACKGROUND = [
  [0.07, 0.12],
  [0.2, 0.1],
  [0.8, 0.2],
];
