// divide.wasm is built from this file, in this directory, by:
// clang-19 --target=wasm32 -g -nostdlib -fdebug-compilation-dir=. -Wl,--no-entry -o divide.wasm divide.c

static int divide(int a, int b) {
    return a / b;
}

__attribute__((export_name("share"))) int share(int people) {
    int cakes = 12;
    return divide(cakes, people);
}
