package main

import (
	"bufio"
	"fmt"
	"os"
)

func main() {
	input := bufio.NewReader(os.Stdin)
	for {
		var values [23]int
		for index := range values {
			if _, err := fmt.Fscan(input, &values[index]); err != nil {
				return
			}
		}
		rules := Rules{values[0] == 1, values[1] == 1, values[2] == 1, values[3] == 1, values[4] == 1}
		position := Position{Player: values[21]}
		copy(position.Cups[:], values[5:21])
		next := position.Play(rules, values[22])
		for _, seeds := range next.Cups {
			fmt.Print(seeds, " ")
		}
		fmt.Println(next.Player)
	}
}
