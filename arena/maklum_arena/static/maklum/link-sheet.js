// The print button of the sheet of personal links.

const button = document.querySelector("[data-print]");
button?.addEventListener("click", async () => {
  // A QR code that is still loading would print as a blank.
  await Promise.allSettled([...document.images].map((image) => image.decode()));
  print();
});
