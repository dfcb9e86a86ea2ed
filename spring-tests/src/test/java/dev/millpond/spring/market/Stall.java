package dev.millpond.spring.market;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.List;

@Entity
class Stall {
    @Id
    String name;

    @ElementCollection
    List<String> goods = new ArrayList<>();

    Stall() {}

    Stall(String name) {
        this.name = name;
        goods.add("tea");
    }
}
