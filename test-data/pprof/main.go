// Writes the profiles in this folder: go run -trimpath main.go
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

var kept [][]byte
var sum int

func mix(h, i int) int { return (h*33 + i) % 1000003 }

//go:noinline
func spin(rounds int) {
	for i := 0; i < rounds; i++ {
		sum = mix(sum, i)
	}
}

//go:noinline
func allocate(count, size int, keep bool) {
	for i := 0; i < count; i++ {
		kept = append(kept, make([]byte, size))
		if !keep {
			kept = kept[:len(kept)-1]
		}
	}
}

func contend() {
	var lock sync.Mutex
	var group sync.WaitGroup
	for i := 0; i < 4; i++ {
		group.Go(func() {
			lock.Lock()
			time.Sleep(5 * time.Millisecond)
			lock.Unlock()
		})
	}
	group.Wait()
}

func create(name string) *os.File {
	file, err := os.Create("go-" + name + ".pb.gz")
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	runtime.SetMutexProfileFraction(1)
	pprof.StartCPUProfile(create("cpu"))
	for tenant, rounds := range map[string]int{"small": 3e7, "large": 9e7} {
		pprof.Do(context.Background(), pprof.Labels("tenant", tenant), func(context.Context) { spin(rounds) })
	}
	pprof.StopCPUProfile()
	allocate(2000, 4096, true)
	allocate(50000, 512, false)
	contend()
	runtime.GC()
	pprof.Lookup("heap").WriteTo(create("heap"), 0)
	pprof.Lookup("mutex").WriteTo(create("mutex"), 0)
}
