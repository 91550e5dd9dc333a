#define TINT 3.0
