/* Xbyak, with no need of a C++ library at run time, however it is optimised.
 *
 * Only its labels and its allocator use containers, strings or `delete`. Yoke uses neither, so inside Xbyak's namespace
 * those names find the empty types below. Their other members are only declared: a use would fail to link. */
#pragma once

#ifndef NDEBUG
#define NDEBUG /* or it prints */
#endif
#define XBYAK_NO_EXCEPTION
#define XBYAK_NO_OP_NAMES
#define XBYAK_DONT_USE_MMAP_ALLOCATOR
#define Xbyak YokeXbyak /* the program may have a copy of its own */

#include <algorithm>
#include <list>
#include <new>
#include <string>
#include <unordered_map>
#include <unordered_set>

namespace Xbyak {
namespace std {
using namespace ::std;

struct string {
    string() = default;
    string(const char *) {}
    const char *c_str() const;
    bool operator==(const char *) const;
};

template <class T> struct list {
    using value_type = T;
    using iterator = T *;
    using const_iterator = const T *;
    void clear() {}
    void push_back(const T &) {}
    T *begin() const { return nullptr; }
    T *end() const { return nullptr; }
    bool empty() const;
    size_t size() const;
    T &front() const;
    T &back() const;
    void pop_back();
    pair<T *, bool> insert(const T &) { return {}; }
    template <class Key> T *find(const Key &) const { return nullptr; }
    template <class Key> void erase(const Key &);
};

template <class Key, class T> struct unordered_map : list<pair<const Key, T>> { T &operator[](const Key &); };
template <class Key, class T> using unordered_multimap = unordered_map<Key, T>;
template <class T> using unordered_set = list<T>;
} // namespace std
} // namespace Xbyak

#define virtual /* NOLINT(clang-diagnostic-keyword-macro): a virtual destructor refers to `delete` */
#include <xbyak/xbyak.h>
#undef virtual
