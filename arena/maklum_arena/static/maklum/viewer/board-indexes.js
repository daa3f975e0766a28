// Container indexes in the server's animations: 16 cups clockwise from South's pit 1, then the two hands.

export const SEATS = ["south", "north"];
export const PITS = [1, 2, 3, 4, 5, 6, 7];
export const CUPS = 16;

export const getPitIndex = (seat, pit) => seat * 8 + pit - 1;
export const getStoreIndex = (seat) => seat * 8 + 7;
export const getHandIndex = (seat) => CUPS + seat;
export const isStore = (cup) => cup % 8 === 7;
export const getCupOwner = (cup) => cup >> 3;
export const getPitNumber = (cup) => (cup % 8) + 1;
