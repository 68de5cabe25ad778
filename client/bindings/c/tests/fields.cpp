// The header and its macros compile as C++.

#include <tickwire.h>

struct Tug {
    int32_t rope;
    uint32_t wins[2];
};

static_assert(TW_KIND(Tug{}.rope) == TW_I32 && TW_KIND(true) == TW_BOOL, "a field has its own kind");

bool fields(Tug *tug, TwValue *value) {
    return TW_FIELD(value, tug, rope) && TW_ARRAY(value, tug, wins);
}
