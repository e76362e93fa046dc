/* The passes sort unsigned integers. A key of another type goes through them as its rank: its place among
 * all 2^64 keys of that type. The macros serve a key and a vector of keys alike. */
#pragma once

#include "../common.h"

#define SIGN_BIT ((uint64_t)1 << 63)
/* By their bits, the NaNs that have a sign would come first. Subtracting their number wraps them to the end. */
#define NEGATIVE_NANS (((uint64_t)1 << 52) - 1)

#define RANK_OF_DOUBLE(bits) (((bits) ^ (-((bits) >> 63) | SIGN_BIT)) - NEGATIVE_NANS)
#define DOUBLE_OF_RANK(rank) \
    (((rank) + NEGATIVE_NANS) ^ (((((rank) + NEGATIVE_NANS) >> 63) - 1) | SIGN_BIT))

INLINE uint64_t rank_of(vms_key_type type, uint64_t key) {
    return type == VMS_FLOAT64 ? RANK_OF_DOUBLE(key) : type == VMS_INT64 ? key ^ SIGN_BIT : key;
}

INLINE uint64_t key_of(vms_key_type type, uint64_t rank) {
    return type == VMS_FLOAT64 ? DOUBLE_OF_RANK(rank) : rank_of(type, rank);
}
