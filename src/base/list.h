/* Lists whose links lie in their items, so that adding and removing one cannot fail. All zeros is empty. */
#pragma once

#include "base/common.h"

typedef struct list_link {
    struct list_link *next, *previous;
} list_link;

typedef struct linked_list {
    list_link *first, *last;
} linked_list;

static inline void *item_at(list_link *link, size_t offset) { return link ? (char *)link - offset : NULL; }

/* The item that holds a link; NULL for NULL. */
#define ITEM(link, type, member) ((type *)item_at(link, offsetof(type, member)))

static inline void list_append(linked_list *list, list_link *link) {
    *link = (list_link){NULL, list->last};
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
}

static inline void list_remove(linked_list *list, list_link *link) {
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
    *link = (list_link){0};
}

static inline bool list_holds(const linked_list *list, const list_link *link) {
    return link->previous || list->first == link;
}
