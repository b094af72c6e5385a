/* Lists and dicts of handles. They hold references to their items, and NULL is None. */
#ifndef TENON_CONTAINERS_H
#define TENON_CONTAINERS_H

#include <tenon/handles.h>
#include <tenon/tensor.h>

/* A list that never changes. */
typedef struct tn_list tn_list;

/* A map from strings to handles that keeps its order of insertion. */
typedef struct tn_dict tn_dict;

/* A list of these items. */
TN_API tn_list *tn_list_new(tn_context *cx, TN_NULLABLE tn_handle *const *items,
                            int64_t items_count);

/* A list of these tensors. */
TN_API tn_list *tn_list_of_tensors(tn_context *cx, TN_NULLABLE tn_tensor *const *tensors,
                                   int64_t tensors_count);

/* The number of items. */
TN_API int64_t tn_list_size(tn_context *cx, tn_list *list);

/* The item at `index`, which counts from the end if it is negative. */
TN_API TN_NULLABLE tn_handle *tn_list_get(tn_context *cx, tn_list *list, int64_t index);

/* The items as an array, to pass on with tn_list_size. It lasts as long as the list. It fails
 * unless every item is a tensor or None. */
TN_API TN_BORROWED tn_tensor *const *tn_list_tensors(tn_context *cx, tn_list *list);

/* An empty dict. */
TN_API tn_dict *tn_dict_new(tn_context *cx);

/* The number of entries. */
TN_API int64_t tn_dict_size(tn_context *cx, tn_dict *dict);

/* Whether there is an entry under `key`. */
TN_API bool tn_dict_has(tn_context *cx, tn_dict *dict, const char *key);

/* The value under `key`. It fails if there is no such entry. */
TN_API TN_NULLABLE tn_handle *tn_dict_get(tn_context *cx, tn_dict *dict, const char *key);

/* Adds an entry at the end, or replaces the value of the one under `key`. */
TN_API void tn_dict_set(tn_context *cx, tn_dict *dict, const char *key,
                        TN_NULLABLE tn_handle *value);

/* The key of the entry at `index`, which counts from the end if it is negative. */
TN_API int64_t tn_dict_key_at(tn_context *cx, tn_dict *dict, int64_t index, TN_OUT char *key,
                              int64_t key_capacity);

/* The value of the entry at `index`, which counts from the end if it is negative. */
TN_API TN_NULLABLE tn_handle *tn_dict_value_at(tn_context *cx, tn_dict *dict, int64_t index);

#endif
