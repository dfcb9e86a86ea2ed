package dev.millpond.spring.tenants;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
class Note {
    @Id
    String words;

    Note() {}

    Note(String words) {
        this.words = words;
    }
}
