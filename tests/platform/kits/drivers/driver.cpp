#include <iostream>

#include "rules.hpp"

int main() {
    for (Rules rules; std::cin >> rules.store_again >> rules.capture_again >> rules.capture_takes_last >>
                      rules.pass_when_empty >> rules.sweep_leftovers;) {
        Position position;
        int pit;
        for (int &seeds : position.cups) std::cin >> seeds;
        std::cin >> position.player >> pit;
        position = position.play(rules, pit);
        for (int seeds : position.cups) std::cout << seeds << ' ';
        std::cout << position.player << '\n';
    }
}
