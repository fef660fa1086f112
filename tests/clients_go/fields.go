package main

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// A place in a resource. In its path, "[]" stands for an item of a list and "{}" for a value of a map.
type field struct {
	Path    []string `json:"path"`
	Type    string   `json:"type"`
	Pointer bool     `json:"pointer"`
}

func fieldsOf(t reflect.Type, path []string) []field {
	pointer := t.Kind() == reflect.Pointer
	if pointer {
		t = t.Elem()
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return []field{{path, t.Name(), pointer}}
	}
	found := []field{{path, t.Kind().String(), pointer}}
	below := func(step string) []string { return append(slices.Clone(path), step) }
	switch t.Kind() {
	case reflect.Slice:
		found = append(found, fieldsOf(t.Elem(), below("[]"))...)
	case reflect.Map:
		found = append(found, fieldsOf(t.Elem(), below("{}"))...)
	case reflect.Struct:
		for i := range t.NumField() {
			each := t.Field(i)
			if name, _, _ := strings.Cut(each.Tag.Get("json"), ","); name != "" {
				found = append(found, fieldsOf(each.Type, below(name))...)
			} else {
				// An inlined struct has no place of its own.
				found = append(found, fieldsOf(each.Type, path)[1:]...)
			}
		}
	}
	return found
}
