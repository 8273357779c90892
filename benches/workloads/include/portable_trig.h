/* C libraries round sinf and cosf differently, which a chaotic simulation magnifies. Going through
 * double makes them agree. */
#include <math.h>

#define sinf(x) ((float)sin((double)(x)))
#define cosf(x) ((float)cos((double)(x)))
