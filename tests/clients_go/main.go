// Reads one resource on each line, and writes what a client with Kubeflow's Go types would send back.
//
// Each answer is a line too: {"object": ...}, or {"error": "..."} if the types cannot read the resource.
// Given the name of a kind, it lists that kind's fields instead.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"reflect"

	"github.com/kubeflow/spark-operator/v2/api/v1alpha1"
	"github.com/kubeflow/spark-operator/v2/api/v1beta2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

var kinds = map[string]reflect.Type{
	"SparkApplication":          reflect.TypeFor[v1beta2.SparkApplication](),
	"ScheduledSparkApplication": reflect.TypeFor[v1beta2.ScheduledSparkApplication](),
	"SparkConnect":              reflect.TypeFor[v1alpha1.SparkConnect](),
}

func decode(line []byte) (any, error) {
	var header metav1.TypeMeta
	if err := kjson.Unmarshal(line, &header); err != nil {
		return nil, err
	}
	kind, known := kinds[header.Kind]
	if !known {
		return nil, fmt.Errorf("unknown kind %q", header.Kind)
	}
	object := reflect.New(kind).Interface()
	// The decoder of client-go, which unlike the standard one minds the case of a key.
	return object, kjson.Unmarshal(line, object)
}

func main() {
	answers := json.NewEncoder(os.Stdout)
	if len(os.Args) > 1 {
		if err := answers.Encode(fieldsOf(kinds[os.Args[1]], []string{})); err != nil {
			log.Fatal(err)
		}
		return
	}
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		object, err := decode(lines.Bytes())
		answer := map[string]any{"object": object}
		if err != nil {
			answer = map[string]any{"error": err.Error()}
		}
		if err := answers.Encode(answer); err != nil {
			log.Fatal(err)
		}
	}
	if err := lines.Err(); err != nil {
		log.Fatal(err)
	}
}
