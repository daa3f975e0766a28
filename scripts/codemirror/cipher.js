// Authenticated encryption for draft backups. Web Crypto needs a secure context, which a classroom site often lacks.

export { xchacha20poly1305 } from "@noble/ciphers/chacha.js";
export { bytesToHex, hexToBytes, managedNonce } from "@noble/ciphers/utils.js";
