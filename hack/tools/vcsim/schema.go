package main

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/vim25/types"
)

// vCenter validates requests against its WSDL, while the simulator takes elements in any order and
// ignores unknown ones. govmomi's types are generated from that WSDL and keep its sequence,
// optionality and inheritance, so the same validation can be had by reflection.

const schemaInstance = "http://www.w3.org/2001/XMLSchema-instance"

type element struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Text     string     `xml:",chardata"`
	Children []element  `xml:",any"`
}

func (e *element) attr(space, name string) string {
	for _, a := range e.Attrs {
		if a.Name.Space == space && a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// find returns the first descendant of that name, or an empty element.
func (e *element) find(name string) *element {
	for i := range e.Children {
		if e.Children[i].XMLName.Local == name {
			return &e.Children[i]
		}
		if found := e.Children[i].find(name); found.XMLName.Local != "" {
			return found
		}
	}
	return new(element)
}

func parseCall(body []byte) (envelope, call *element, err error) {
	envelope = new(element)
	if err := xml.NewDecoder(bytes.NewReader(body)).Decode(envelope); err != nil {
		return nil, nil, err
	}
	calls := envelope.find("Body").Children
	if len(calls) != 1 {
		return nil, nil, fmt.Errorf("the SOAP body holds %d elements", len(calls))
	}
	return envelope, &calls[0], nil
}

func typeNamed(name string) (reflect.Type, bool) {
	for _, prefix := range []string{"", "pbm:"} {
		if kind, ok := types.TypeFunc()(prefix + name); ok {
			return kind, true
		}
	}
	return nil, false
}

func validateCall(call *element) error {
	kind, ok := typeNamed(call.XMLName.Local)
	if !ok {
		return fmt.Errorf("unknown method %s", call.XMLName.Local)
	}
	return validate(call, kind, call.XMLName.Local)
}

type member struct {
	name               string
	kind               reflect.Type
	required, repeated bool
}

// members lists a type's elements in schema order, the base type's first.
func members(kind reflect.Type) (list []member) {
	for field := range kind.Fields() {
		if field.Anonymous {
			list = append(list, members(field.Type)...)
			continue
		}
		tag := strings.Split(field.Tag.Get("xml"), ",")
		m := member{name: tag[0], kind: field.Type, required: !slices.Contains(tag, "omitempty")}
		if m.kind.Kind() == reflect.Slice && m.kind.Elem().Kind() != reflect.Uint8 {
			m.kind, m.repeated = m.kind.Elem(), true
		}
		if m.kind.Kind() == reflect.Pointer {
			m.kind, m.required = m.kind.Elem(), false
		}
		list = append(list, m)
	}
	return list
}

// concreteType applies an element's xsi:type to its declared type.
func concreteType(e *element, declared reflect.Type) (reflect.Type, error) {
	name := e.attr(schemaInstance, "type")
	polymorphic := declared.Kind() == reflect.Interface
	anything := polymorphic && declared.NumMethod() == 0
	switch {
	case anything && name == "":
		return nil, fmt.Errorf("an anyType needs an xsi:type")
	case anything && strings.HasPrefix(name, "xsd:"):
		return reflect.TypeFor[string](), nil
	case name == "" && polymorphic:
		name = strings.TrimPrefix(declared.Name(), "Base")
	case name == "":
		return declared, nil
	}
	kind, ok := typeNamed(name)
	if !ok || kind != declared && !(polymorphic && reflect.PointerTo(kind).Implements(declared)) {
		return nil, fmt.Errorf("xsi:type %q is not a %s", name, declared.Name())
	}
	return kind, nil
}

func validate(e *element, declared reflect.Type, path string) error {
	kind, err := concreteType(e, declared)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if kind == reflect.TypeFor[types.ManagedObjectReference]() {
		if e.attr("", "type") == "" || e.Text == "" {
			return fmt.Errorf("%s: a reference needs a type and a value", path)
		}
		return nil
	}
	if kind.Kind() != reflect.Struct || kind.PkgPath() == "time" {
		if !validText(e.Text, kind) || len(e.Children) != 0 {
			return fmt.Errorf("%s: %q is not a %s", path, e.Text, kind.Name())
		}
		return nil
	}
	rest := e.Children
	for _, m := range members(kind) {
		count := 0
		for len(rest) > 0 && rest[0].XMLName.Local == m.name && (count == 0 || m.repeated) {
			if err := validate(&rest[0], m.kind, path+"/"+m.name); err != nil {
				return err
			}
			rest, count = rest[1:], count+1
		}
		if m.required && count == 0 {
			return fmt.Errorf("%s: required element %s is missing or out of order", path, m.name)
		}
	}
	if len(rest) > 0 {
		return fmt.Errorf("%s: element %s is unknown or out of order", path, rest[0].XMLName.Local)
	}
	return nil
}

func validText(text string, kind reflect.Type) bool {
	switch kind.Kind() {
	case reflect.Bool:
		return text == "true" || text == "false"
	case reflect.Int16, reflect.Int32, reflect.Int64:
		_, err := strconv.ParseInt(text, 10, kind.Bits())
		return err == nil
	}
	if values := reflect.Zero(kind).MethodByName("Strings"); values.IsValid() {
		return slices.Contains(values.Call(nil)[0].Interface().([]string), text)
	}
	return true
}
